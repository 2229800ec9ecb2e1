package owner

import (
	"cmp"
	"net/http"
	"strings"

	"bellteam/gateway/internal/route"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) setupRoutes() []route.Route {
	return []route.Route{
		route.Call("GET /api/setup", a.setup.GetSetup).
			Doc("Read how far the first run has come."),
		route.Reply("POST /api/setup/harness", a.chooseHarness).
			Doc("Choose an AI, which makes the guide and starts a login if one is needed."),
		route.Call("POST /api/setup/auth/input", a.setup.AnswerSetupLogin).
			Doc("Give that login a line of text or a key.").
			MaxBody(maxLoginBody),
		route.Reply("POST /api/setup/start", a.startGuide).
			Doc("Have the guide greet the owner."),
		route.Call("POST /api/setup/complete", a.setup.CompleteSetup).
			Doc("End the first run, once the guide has started."),
		route.Call("POST /api/setup/skip", a.setup.SkipSetup).
			Doc("End the first run without the guide."),
	}
}

func (a *api) chooseHarness(r *http.Request, request *pb.ChooseHarnessRequest) (*pb.ChooseHarnessResponse, error) {
	request.Language = cmp.Or(request.GetLanguage(), acceptedLanguages(r))
	return a.setup.ChooseHarness(r.Context(), request)
}

func (a *api) startGuide(r *http.Request, request *pb.StartGuideRequest) (*pb.StartGuideResponse, error) {
	request.Language = cmp.Or(request.GetLanguage(), acceptedLanguages(r))
	return a.setup.StartGuide(r.Context(), request)
}

func acceptedLanguages(r *http.Request) string {
	return strings.ToValidUTF8(r.Header.Get("Accept-Language"), "")
}
