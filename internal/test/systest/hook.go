package systest

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"

	"bellteam/internal/test/expect"
)

// A Hook is a webhook, with the means to be its sender.
type Hook struct {
	server *Server
	// Path is on the owner's door, and URL on the public one.
	Path, URL, SigningSecret string
}

// AddHook adds a webhook to the bot or room at holderPath.
func (s *Server) AddHook(holderPath string, fields Object) *Hook {
	s.tb.Helper()
	return s.Hook(holderPath, s.Do("POST "+holderPath+"/hooks", fields).Has(http.StatusCreated).At("hook"))
}

// Hook takes a webhook as the API has given it.
func (s *Server) Hook(holderPath string, shown JSON) *Hook {
	var fields struct{ ID, URL, SigningSecret string }
	shown.Decode(&fields)
	return &Hook{server: s, Path: holderPath + "/hooks/" + fields.ID, URL: fields.URL, SigningSecret: fields.SigningSecret}
}

// Send posts an event, with no credential.
func (h *Hook) Send(body string, headers ...string) *Response {
	h.server.tb.Helper()
	address, err := url.Parse(h.URL)
	expect.NoError(h.server.tb, err)
	sender := &Guest{server: h.server, URL: address.Scheme + "://" + address.Host}
	return sender.Do("POST "+address.RequestURI(), body, append(headers, NoToken)...)
}

// SendAsGitHub posts an event with the headers that GitHub documents.
func (h *Hook) SendAsGitHub(event, deliveryID, body string) *Response {
	h.server.tb.Helper()
	signature := hmac.New(sha256.New, []byte(h.SigningSecret))
	signature.Write([]byte(body))
	return h.Send(body, "Content-Type: application/json", "User-Agent: GitHub-Hookshot/0000000", "X-GitHub-Event: "+event,
		"X-GitHub-Delivery: "+deliveryID, fmt.Sprintf("X-Hub-Signature-256: sha256=%x", signature.Sum(nil)))
}

// AwaitEvents waits until the webhook's history has exactly these events, newest first.
func (h *Hook) AwaitEvents(events string, args ...any) {
	h.server.tb.Helper()
	Eventually(h.server.tb, func() error { return h.server.Get(h.Path+"/events?limit=500").Fits(`{"events":[`+events+`]}`, args...) })
}
