package owner

import (
	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) projectRoutes() []route.Route {
	projects := pb.NewProjectServiceClient(a.Deliverd)
	seat := route.Query("seatId", "An extra seat, for its own worktree.")
	file := route.Query("path", "Only this file.")
	return []route.Route{
		route.Call("GET /api/bots/{botId}/changes", projects.GetProjectChanges).
			Doc("Read what is not yet committed in a bot's project, and list its latest commits.").
			Params(seat, file),
		route.Call("GET /api/bots/{botId}/changes/{commit}", projects.GetProjectCommit).
			Doc("Read a commit of a bot's project with its diffs.").
			Params(seat, file),
		route.Call("GET /api/bots/{botId}/project", projects.BrowseProject).
			Doc("List a folder of a bot's project, or preview a file.").
			Params(seat).
			Query("path", "Relative to the project."),
		route.Call("GET /api/folders", projects.ListServerFolders).
			Doc("List the folders in a folder of the server, to pick a project from.").
			Query("path", "Absolute. The home of the server's user unless given."),
	}
}
