package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) workRoutes() []route.Route {
	steps := pb.NewStepServiceClient(a.Deliverd)
	detail := route.Query("steps", "full unless given. brief leaves out each step's input, output and diff, and none the steps.")
	page := []route.Param{
		route.Query("limit", "20 unless given, and at most 200. A page also ends once it has passed 4 MiB."),
		route.Query("before", "A turn's id, for the turns before it."),
		detail,
	}
	listRoomWork := func(r *http.Request, request *pb.ListWorkRequest) (*pb.ListWorkResponse, error) {
		if _, err := a.rooms.GetRoom(r.Context(), &pb.GetRoomRequest{RoomId: request.GetRoomId(), OmitAvatar: true}); err != nil {
			return nil, err
		}
		return steps.ListWork(r.Context(), request)
	}
	return []route.Route{
		route.Call("GET /api/bots/{botId}/work", steps.ListWork).
			Doc("List a bot's turns with their steps, newest first.").
			Params(page...),
		route.Call("GET /api/bots/{botId}/work/{turnId}", steps.GetWork).
			Doc("Read one turn with its steps.").
			Params(detail),
		route.Call("GET /api/bots/{botId}/steps/{stepId}", steps.GetStep).
			Doc("Read one step whole, by the CLI's id of its tool call.").
			Query("turnId", "The turn to look in. Without it, the newest step with that id is given."),
		route.Reply("GET /api/rooms/{roomId}/work", listRoomWork).
			Doc("List the turns that a room's posts caused, with their steps, newest first.").
			Params(page...),
	}
}
