package api

import pb "bellteam/proto/bellteam/v1"

func (a *api) catalogRoutes() []route {
	catalog := pb.NewCatalogServiceClient(a.Deliverd)
	return []route{
		{pattern: "GET /api/harnesses", summary: "List the CLIs that a bot can run on.", handler: call(catalog.ListHarnesses)},
		{pattern: "PUT /api/harnesses/{harnessId}", summary: "Add an ACP agent by its command, or change one.", handler: call(catalog.SetAgent)},
		{pattern: "DELETE /api/harnesses/{harnessId}", summary: "Remove an ACP agent. Its bots stay.", handler: call(catalog.DeleteAgent)},
		{
			pattern: "GET /api/models", summary: "Ask the CLIs for their models and efforts. One that fails has an error in its list.",
			handler: call(catalog.ListModels), params: []param{query("harness", "Ask only this CLI.")},
		},
	}
}
