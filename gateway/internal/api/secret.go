package api

import (
	"mime"
	"net/http"

	"bellteam/gateway/internal/access"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

const maxSecretBody = 128 << 10

func (a *api) secretRoutes() []route {
	return []route{
		{pattern: "GET /api/secret-requests/{requestId}", summary: "Read a request for a secret, never its value.", handler: call(a.secrets.DescribeSecret)},
		{
			pattern: "POST /api/secret-requests/{requestId}/submit", summary: "Save the secret in a file, and send the bot its path.",
			handler: a.confidential(call(a.secrets.SubmitSecret)), maxBody: maxSecretBody,
		},
		{pattern: "POST /api/secret-requests/{requestId}/cancel", summary: "Tell the bot that it gets no secret.", handler: call(a.secrets.CancelSecret)},
	}
}

// confidential refuses what a page's form could have sent, and what has crossed the internet in the clear.
func (a *api) confidential(h handler) handler {
	serve := h.serve
	h.serve = func(x exchange) error {
		if err := httpio.CheckLength(x.r, x.route.maxBody); err != nil {
			return err
		}
		if mediaType, _, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type")); mediaType != jsonType {
			return fault.Invalid("SECRET_REQUEST_INVALID", "Send a secret with Content-Type: application/json.")
		}
		if access.PassOf(x.r).Mode == pb.AuthMode_AUTH_MODE_CLOUDFLARE && x.r.Header.Get("X-Forwarded-Proto") != "https" {
			httpio.Reply(x.w, http.StatusUpgradeRequired, &pb.Fault{Code: "SECRET_HTTPS_REQUIRED", Message: "From outside, a secret is taken only over HTTPS."})
			return nil
		}
		return serve(x)
	}
	return h
}
