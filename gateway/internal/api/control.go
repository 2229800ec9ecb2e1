package api

func (a *api) controlRoutes() []route {
	return []route{
		{pattern: "GET /api/control", summary: "Read the pause switch and the limits.", handler: call(a.control.GetControl)},
		{pattern: "PATCH /api/control", summary: "Change the fields that are sent.", handler: call(a.control.UpdateControl)},
		{
			pattern: "POST /api/bots/{botId}/stop", summary: "End a bot's turn and the commands that it started.", handler: call(a.control.StopBot),
			params: []param{query("seatId", "Only this seat. The main one has the bot's id."), query("roomId", "Only the seat that works in this room.")},
		},
		{pattern: "DELETE /api/queue/{deliveryId}", summary: "Cancel a delivery that waits.", handler: call(a.control.CancelDelivery)},
		{
			pattern: "GET /api/usage", summary: "Read turns, tokens and cost by day, bot and cause, and each subscription's windows.",
			handler: call(a.control.GetUsage), params: []param{query("days", "30 unless given, and at most 366.")},
		},
		{pattern: "PUT /api/bots/{botId}/allowance", summary: "Set how many turns a bot may take in a day.", handler: call(a.control.SetAllowance)},
		{pattern: "DELETE /api/usage/limits/{harness}", summary: "Stop waiting for a CLI's usage limit to reset.", handler: call(a.control.LiftUsageLimit)},
	}
}
