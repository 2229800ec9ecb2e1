package owner

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"bellteam/gateway/internal/route"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) hookRoutes() []route.Route {
	hooks := pb.NewHookServiceClient(a.Schedulerd)
	return slices.Concat(hookRoutesOf(hooks, "/api/bots/{botId}/hooks"), hookRoutesOf(hooks, "/api/rooms/{roomId}/hooks"))
}

func hookRoutesOf(hooks pb.HookServiceClient, all string) []route.Route {
	one := all + "/{hookId}"
	return []route.Route{
		route.Call("GET "+all, hooks.ListHooks).
			Doc("List the webhooks."),
		route.Call("POST "+all, hooks.CreateHook).
			Doc("Add a webhook. Its URL is on the public door.").
			Status(http.StatusCreated),
		route.Call("PATCH "+one, hooks.UpdateHook).
			Doc("Change a webhook. To switch it off cancels the events that wait."),
		route.Call("DELETE "+one, hooks.DeleteHook).
			Doc("Delete a webhook and its events.").
			Status(http.StatusNoContent),
		route.Call("POST "+one+"/secret", hooks.ReplaceHookSecret).
			Doc("Replace a webhook's URL and signing secret. The old ones stop working at once."),
		route.Call("POST "+one+"/test", hooks.TestHook).
			Doc("Send a test event. It costs a turn.").
			Wrap(allowingNoBody).
			Status(http.StatusAccepted),
		route.Call("GET "+one+"/events", hooks.ListHookEvents).
			Doc("List a webhook's recent events, newest first.").
			Query("limit", "How many. 50 unless given."),
	}
}

// allowingNoBody is for a route whose fields are all optional.
func allowingNoBody(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.ContentLength == 0 {
			r = r.Clone(r.Context())
			r.Body = io.NopCloser(strings.NewReader("{}"))
		}
		return next(w, r)
	}
}
