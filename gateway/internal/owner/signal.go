package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) signalRoutes() []route.Route {
	signals := pb.NewSignalServiceClient(a.Roomd)
	return []route.Route{
		route.Call("GET /api/signals", signals.ListSignals).
			Doc("List the newest 100 posts that mention the owner, newest first.").
			Query("unread", "true for only those not yet read."),
		route.Call("POST /api/signals/read", signals.MarkSignalsRead).
			Doc("Mark signals as read.").
			Status(http.StatusNoContent),
	}
}
