package owner

import (
	"mime"
	"net/http"

	"bellteam/gateway/internal/route"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

const maxSecretBody = 128 << 10

func (a *api) secretRoutes() []route.Route {
	secrets := pb.NewSecretServiceClient(a.Deliverd)
	return []route.Route{
		route.Call("GET /api/secret-requests/{requestId}", secrets.DescribeSecret).
			Doc("Read a request for a secret, never its value."),
		route.Call("POST /api/secret-requests/{requestId}/submit", secrets.SubmitSecret).
			Doc("Save the secret in a file, and send the bot its path.").
			MaxBody(maxSecretBody).
			Wrap(a.confidential(maxSecretBody)),
		route.Call("POST /api/secret-requests/{requestId}/cancel", secrets.CancelSecret).
			Doc("Tell the bot that it gets no secret."),
	}
}

// confidential guards a route that takes a secret. It refuses a body that a page's form could have sent,
// and one that has crossed the internet in the clear. A body that is too large gets that as its reason.
func (a *api) confidential(maxBody int64) func(httpio.Handler) httpio.Handler {
	return func(next httpio.Handler) httpio.Handler {
		return func(w http.ResponseWriter, r *http.Request) error {
			if err := httpio.CheckLength(r, maxBody); err != nil {
				return err
			}
			if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != route.JSON {
				return fault.Invalid("SECRET_REQUEST_INVALID", "Send a secret with Content-Type: application/json.")
			}
			if !a.Access.IsLocal(r) && r.Header.Get("X-Forwarded-Proto") != "https" {
				refusal := &pb.Fault{Code: "SECRET_HTTPS_REQUIRED", Message: "From outside, a secret is taken only over HTTPS."}
				httpio.Reply(w, http.StatusUpgradeRequired, refusal)
				return nil
			}
			return next(w, r)
		}
	}
}
