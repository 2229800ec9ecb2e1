package owner

import "bellteam/gateway/internal/route"

// maxLoginBody leaves room for far more than any code or key.
const maxLoginBody = 1 << 20

func (a *api) loginRoutes() []route.Route {
	const one = "/api/harness-auth/{harness}"
	return []route.Route{
		route.Call("GET /api/harness-auth", a.logins.ListLogins).
			Doc("List the CLIs, and how each is signed in."),
		route.Call("GET "+one, a.logins.GetLogin).
			Doc("Read the login under way, or else ask the CLI whether it is signed in."),
		route.Call("POST "+one+"/start", a.logins.StartLogin).
			Doc("Start the CLI's official login, or join the one under way."),
		route.Call("POST "+one+"/input", a.logins.AnswerLogin).
			Doc("Give the login a line of text or a key.").
			MaxBody(maxLoginBody),
		route.Call("POST "+one+"/cancel", a.logins.CancelLogin).
			Doc("End the login under way."),
		route.Call("PUT "+one+"/key", a.logins.SetApiKey).
			Doc("Have the CLI use an API key, which cannot be read back.").
			MaxBody(maxLoginBody),
		route.Call("DELETE "+one+"/key", a.logins.DeleteApiKey).
			Doc("Remove the API key that BellTeam holds for the CLI."),
	}
}
