package owner

import (
	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

// maxLoginBody leaves room for far more than any code or key.
const maxLoginBody = 1 << 20

func (a *api) harnessRoutes() []route.Route {
	logins := pb.NewLoginServiceClient(a.Deliverd)
	catalog := pb.NewCatalogServiceClient(a.Deliverd)
	const one = "/api/harness-auth/{harness}"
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

		route.Call("GET /api/harness-auth", logins.ListLogins).
			Doc("List the CLIs, and how each is signed in."),
		route.Call("GET "+one, logins.GetLogin).
			Doc("Read the login under way, or else ask the CLI whether it is signed in."),
		route.Call("POST "+one+"/start", logins.StartLogin).
			Doc("Start the CLI's official login, or join the one under way."),
		route.Call("POST "+one+"/input", logins.AnswerLogin).
			Doc("Give the login a line of text or a key.").
			MaxBody(maxLoginBody),
		route.Call("POST "+one+"/cancel", logins.CancelLogin).
			Doc("End the login under way."),
		route.Call("PUT "+one+"/key", logins.SetApiKey).
			Doc("Have the CLI use an API key, which cannot be read back.").
			MaxBody(maxLoginBody),
		route.Call("DELETE "+one+"/key", logins.DeleteApiKey).
			Doc("Remove the API key that BellTeam holds for the CLI."),
	}
}
