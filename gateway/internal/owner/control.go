package owner

import (
	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) controlRoutes() []route.Route {
	control := pb.NewControlServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/control", control.GetControl).
			Doc("Read the pause switch and the limits."),
		route.Call("PATCH /api/control", control.UpdateControl).
			Doc("Change the fields that are sent."),
		route.Call("POST /api/bots/{botId}/stop", control.StopBot).
			Doc("End a bot's turn and the commands that it started.").
			Query("seatId", "Only this seat. The main one has the bot's id.").
			Query("roomId", "Only the seat that works in this room."),
		route.Call("DELETE /api/queue/{deliveryId}", control.CancelDelivery).
			Doc("Cancel a delivery that waits."),
		route.Call("GET /api/usage", control.GetUsage).
			Doc("Read turns, tokens and cost by day, bot and cause, and each subscription's windows.").
			Query("days", "30 unless given, and at most 366."),
		route.Call("PUT /api/bots/{botId}/allowance", control.SetAllowance).
			Doc("Set how many turns a bot may take in a day."),
		route.Call("DELETE /api/usage/limits/{harness}", control.LiftUsageLimit).
			Doc("Stop waiting for a CLI's usage limit to reset."),
		route.Call("POST /api/usage/limits/{harness}/continue", control.ContinueElsewhere).
			Doc("Have the bots that wait for a CLI's limit run on another CLI until the reset."),
	}
}
