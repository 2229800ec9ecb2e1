package public

import (
	"net/http"
	"strings"

	"bellteam/gateway/internal/route"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) hookRoutes() []route.Route {
	return []route.Route{
		route.Raw("POST /hooks/{token}", a.receiveHookEvent).
			Doc("Send an event to a webhook. It is stored before the answer.").
			Header("X-Hub-Signature-256", "For a signed hook: sha256= and the HMAC of the body, in hex.").
			Params(route.IdempotencyKey).
			TakesMedia("*/*").
			Returns(new(pb.ReceiveHookEventResponse)).
			Status(http.StatusAccepted).
			OpenToAnyone(),
	}
}

// receiveHookEvent reads a body only from a sender who knows a hook's URL.
func (a *api) receiveHookEvent(w http.ResponseWriter, r *http.Request) error {
	hooks := pb.NewHookServiceClient(a.Schedulerd)
	event := &pb.ReceiveHookEventRequest{Token: strings.ToValidUTF8(r.PathValue("token"), "?"), Headers: map[string]string{}}
	found, err := hooks.CheckHookToken(r.Context(), &pb.CheckHookTokenRequest{Token: event.GetToken()})
	if err != nil {
		return err
	}
	for name := range r.Header {
		event.Headers[strings.ToLower(name)] = strings.ToValidUTF8(r.Header.Get(name), "?")
	}
	event.Body, err = httpio.ReadAll(r, found.GetMaxBytes())
	if fault.Is(err, "REQUEST_TOO_LARGE") {
		event.Body, event.TooLarge = nil, true // schedulerd refuses it, so that the owner sees why.
	} else if err != nil {
		return err
	}
	// Small devices can often be given only a URL, and put their values in its query.
	if len(event.GetBody()) == 0 && r.URL.RawQuery != "" && event.GetHeaders()["x-hub-signature-256"] == "" {
		event.Body, event.Headers["content-type"] = []byte(r.URL.RawQuery), "application/x-www-form-urlencoded"
	}
	receipt, err := hooks.ReceiveHookEvent(r.Context(), event)
	if err != nil {
		return err
	}
	httpio.Reply(w, http.StatusAccepted, receipt)
	return nil
}
