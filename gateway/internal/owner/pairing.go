package owner

import (
	"context"
	"net/http"

	"google.golang.org/protobuf/types/known/emptypb"

	"bellteam/gateway/internal/access"
	"bellteam/gateway/internal/pairing"
	"bellteam/gateway/internal/route"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	pb "bellteam/proto/bellteam/v1"
)

const maxPairingBody = 1 << 20

func (a *api) pairingRoutes() []route.Route {
	revokeDevice := func(r *http.Request, request *pb.RevokeDeviceRequest) (*pb.RevokeDeviceResponse, error) {
		if request.GetDeviceId() == "current" {
			request.DeviceId = access.PassOf(r).CredentialID
		}
		return a.Pairing.RevokeDevice(r.Context(), request)
	}
	return []route.Route{
		route.Reply("GET /api/session", a.session).
			Doc("Say whether this request is let in, and by what. Open to anyone.").
			OpenToAnyone(),
		route.Reply("POST /api/pairing", a.beginPairing).
			Doc("Ask to be paired, with a link or for a code. Open to the local network.").
			Status(http.StatusCreated).
			MaxBody(maxPairingBody).
			Wrap(a.unpairedToo).
			OpenToAnyone(),
		route.Reply("GET /api/pairing", a.pairingProgress).
			Doc("Say whether the token in Authorization has been approved. Open to the local network.").
			Header("Authorization", "Bearer, and the token that POST /api/pairing gave.").
			Wrap(a.unpairedToo).
			OpenToAnyone(),
		route.Reply("GET /api/pairing/{code}", own(a.Pairing.DescribePairing)).
			Doc("Say which device shows a code."),

		route.Reply("GET /api/devices", own(a.Pairing.ListCredentials)).
			Doc("List the paired devices and the tokens, and say what else is let in."),
		route.Reply("POST /api/devices", own(a.Pairing.ApprovePairing)).
			Doc("Pair the device that shows a code.").
			Status(http.StatusCreated),
		route.Reply("DELETE /api/devices/{deviceId}", revokeDevice).
			Doc("Revoke a device, and end its streams and pushes. The id `current` signs this one out.").
			Status(http.StatusNoContent),
		route.Reply("POST /api/tokens", own(a.Pairing.CreateToken)).
			Doc("Make a token for a script.").
			Status(http.StatusCreated),
		route.Reply("DELETE /api/tokens/{tokenId}", own(a.Pairing.RevokeToken)).
			Doc("Revoke a token, and end its streams.").
			Status(http.StatusNoContent),
		route.Reply("PUT /api/trusted-network", own(a.Pairing.TrustNetwork)).
			Doc("Say whether every device on the local network comes in without pairing."),
	}
}

// own serves a route by a method of gateway's own service.
func own[Request, Response any](method func(context.Context, Request) (Response, error)) func(*http.Request, Request) (Response, error) {
	return func(r *http.Request, request Request) (Response, error) { return method(r.Context(), request) }
}

// unpairedToo admits the requests that may ask to be paired. They get no principal.
func (a *api) unpairedToo(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		pass, err := a.Access.AdmitToPairing(r)
		if err != nil {
			return err
		}
		return next(w, access.WithPass(r, pass))
	}
}

func (a *api) session(r *http.Request, _ *emptypb.Empty) (*pb.Session, error) {
	pass, refusal := a.Access.Admit(r)
	if refusal != nil {
		return &pb.Session{AuthMode: pass.Mode, Pairable: fault.Is(refusal, access.CodePairingRequired)}, nil
	}
	session := &pb.Session{
		Authenticated: true,
		AuthMode:      pass.Mode,
		AdmittedBy:    pass.By,
		AddressHidden: access.IsRewritten(access.Peer(r)),
	}
	if pass.CredentialID != "" {
		session.DeviceId, session.DeviceName = pass.CredentialID, pass.Name
	}
	return session, nil
}

func (a *api) beginPairing(r *http.Request, request *pb.BeginPairingRequest) (*pb.Pairing, error) {
	from := pairing.Applicant{Address: access.Peer(r), InFirstRun: access.PassOf(r).By == pb.Admission_ADMISSION_FIRST_RUN}
	return a.Pairing.Begin(r.Context(), from, request)
}

func (a *api) pairingProgress(r *http.Request, _ *emptypb.Empty) (*pb.Pairing, error) {
	return a.Pairing.Progress(httpio.Bearer(r))
}
