package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) historyRoutes() []route.Route {
	history := pb.NewHistoryServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/bots/{botId}/history", history.ListHistory).
			Doc("List a bot's commits, newest first.").
			Query("limit", "50 unless given, and at most 1,000.").
			Query("offset", "How many to skip."),
		route.Call("GET /api/bots/{botId}/history/{commit}", history.GetCommit).
			Doc("Read a commit with its diffs."),
		route.Call("POST /api/bots/{botId}/history/{commit}/revert", history.RevertCommit).
			Doc("Undo a commit, in a new one."),
		route.Call("POST /api/bots/{botId}/history/erase-deleted", history.EraseDeleted).
			Doc("Rewrite the history without the memories and notes that have been deleted."),
		route.Call("POST /api/bots/{botId}/push", history.PushBot).
			Doc("Push a bot to a git remote."),
		route.Call("POST /api/clones", history.CloneBot).
			Doc("Create a bot from a git repository, BellTeam's or aachat's.").
			Status(http.StatusCreated),
	}
}
