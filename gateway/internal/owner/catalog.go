package owner

import (
	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) catalogRoutes() []route.Route {
	catalog := pb.NewCatalogServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/harnesses", catalog.ListHarnesses).
			Doc("List the CLIs that a bot can run on."),
		route.Call("PUT /api/harnesses/{harnessId}", catalog.SetAgent).
			Doc("Add an ACP agent by its command, or change one."),
		route.Call("DELETE /api/harnesses/{harnessId}", catalog.DeleteAgent).
			Doc("Remove an ACP agent. Its bots stay."),
		route.Call("GET /api/models", catalog.ListModels).
			Doc("Ask the CLIs for their models and efforts. One that fails has an error in its list.").
			Query("harness", "Ask only this CLI."),
	}
}
