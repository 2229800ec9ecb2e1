package api

// maxLoginBody leaves room for far more than any code or key.
const maxLoginBody = 1 << 20

func (a *api) loginRoutes() []route {
	const one = "/api/harness-auth/{harness}"
	return []route{
		{pattern: "GET /api/harness-auth", summary: "List the CLIs, and how each is signed in.", handler: call(a.logins.ListLogins)},
		{pattern: "GET " + one, summary: "Read the login under way, or else ask the CLI whether it is signed in.", handler: call(a.logins.GetLogin)},
		{pattern: "POST " + one + "/start", summary: "Start the CLI's official login, or join the one under way.", handler: call(a.logins.StartLogin)},
		{pattern: "POST " + one + "/input", summary: "Give the login a line of text or a key.", handler: call(a.logins.AnswerLogin), maxBody: maxLoginBody},
		{pattern: "POST " + one + "/cancel", summary: "End the login under way.", handler: call(a.logins.CancelLogin)},
		{pattern: "PUT " + one + "/key", summary: "Have the CLI use an API key, which cannot be read back.", handler: call(a.logins.SetApiKey), maxBody: maxLoginBody},
		{pattern: "DELETE " + one + "/key", summary: "Remove the API key that BellTeam holds for the CLI.", handler: call(a.logins.DeleteApiKey)},
	}
}
