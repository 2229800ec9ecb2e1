package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) seatRoutes() []route.Route {
	seats := pb.NewExtraSeatServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/bots/{botId}/seats", seats.ListExtraSeats).
			Doc("List a bot's extra seats, oldest first."),
		route.Call("POST /api/bots/{botId}/seats", pb.NewRoomSeatServiceClient(a.Roomd).CoverRooms).
			Doc("Start an extra seat for these rooms, or start theirs again.").
			Status(http.StatusAccepted),
		route.Call("POST /api/bots/{botId}/seats/{seatId}/stop", seats.StopExtraSeat).
			Doc("Stop an extra seat, and its turn.").
			Status(http.StatusAccepted),
		route.Call("DELETE /api/bots/{botId}/seats/{seatId}", seats.RemoveExtraSeat).
			Doc("Delete a stopped seat and its folder.").
			Status(http.StatusNoContent),
	}
}
