package api

import (
	"cmp"
	"net/http"
	"strings"

	pb "bellteam/proto/bellteam/v1"
)

func (a *api) setupRoutes() []route {
	return []route{
		{pattern: "GET /api/setup", summary: "Read how far the first run has come.", handler: call(a.setup.GetSetup)},
		{pattern: "POST /api/setup/harness", summary: "Choose an AI, which makes the guide and starts a login if one is needed.", handler: reply(a.chooseHarness)},
		{pattern: "POST /api/setup/auth/input", summary: "Give that login a line of text or a key.", handler: call(a.setup.AnswerSetupLogin), maxBody: maxLoginBody},
		{pattern: "POST /api/setup/start", summary: "Have the guide greet the owner.", handler: reply(a.startGuide)},
		{pattern: "POST /api/setup/complete", summary: "End the first run, once the guide has started.", handler: call(a.setup.CompleteSetup)},
		{pattern: "POST /api/setup/skip", summary: "End the first run without the guide.", handler: call(a.setup.SkipSetup)},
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
