package api

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/mux"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/gateway/internal/joinpage"
	"bellteam/internal/content/blob"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/rpc"
	gp "bellteam/proto/bellteam/guest/v1"
)

const (
	maxGuestBody = 2 << 20
	// maxGuestCalls leaves descriptors for the owner, however many guests wait.
	maxGuestCalls = 8192
)

// guestDoor is the guests' listener. Its calls are a visitor's or an account's, never the owner's.
type guestDoor struct {
	Config
	accounts gp.AccountServiceClient
	guests   gp.GuestServiceClient
	relay    gp.RelayServiceClient
	surface  gp.GuestSurfaceServiceClient
	calls    atomic.Int32
}

func (g *guestDoor) routes() []route {
	return slices.Concat(
		[]route{
			{pattern: "POST /mcp", handler: raw("", g.serveMCP)},
			{pattern: "GET /account", handler: raw("", g.serveAccount)},
			{pattern: "GET /ws", handler: raw("", g.serveSocket)},
			{pattern: "GET /j/{code}", public: true, handler: raw("", func(w http.ResponseWriter, r *http.Request) error {
				return joinpage.Serve(w, r, mux.Vars(r)["code"], g.GuestURL)
			})},
		},
		g.roomRoutes(),
		g.surfaceRoutes(),
		g.documentRoutes(),
		g.teamRoutes(),
	)
}

func (g *guestDoor) roomRoutes() []route {
	const small = 1 << 20
	return []route{
		{pattern: "GET /rooms", handler: call(g.guests.ListRooms)},
		{pattern: "GET /rooms/{room_id}", handler: call(g.guests.GetRoom)},
		{pattern: "DELETE /rooms/{room_id}", handler: call(g.guests.DeleteRoom), status: http.StatusAccepted},
		{pattern: "GET /rooms/{room_id}/events", handler: call(g.guests.ListEvents), params: []param{query("after", "")}},
		{pattern: "PUT /rooms/{room_id}/host", handler: call(g.guests.InstructHost), maxBody: small},
		{pattern: "GET /rooms/{room_id}/bans", handler: call(g.guests.ListBans)},
		{pattern: "POST /rooms/{room_id}/bans", handler: reply(g.ban), maxBody: small},
		{pattern: "DELETE /rooms/{room_id}/bans/{ban_id}", handler: call(g.guests.LiftBan), status: http.StatusNoContent},
		{pattern: "GET /account/bans", handler: call(g.guests.ListBans)},
		{pattern: "DELETE /account/bans/{ban_id}", handler: call(g.guests.LiftBan), status: http.StatusNoContent},
		{pattern: "GET /presets", handler: call(g.guests.ListPresets)},
		{pattern: "PUT /presets/{name}", handler: call(g.guests.SavePreset), maxBody: small},
		{pattern: "DELETE /presets/{name}", handler: call(g.guests.DeletePreset), status: http.StatusNoContent},
	}
}

func (g *guestDoor) ban(r *http.Request, request *gp.EvictRequest) (*gp.EvictResponse, error) {
	if request.GetScope() == "" {
		request.Scope = "room"
	}
	return g.guests.Evict(r.Context(), &gp.EvictRequest{RoomId: request.GetRoomId(), MemberId: request.GetMemberId(), Ban: request.GetScope()})
}

// NewGuestDoor gives the handler of the guests' listener.
func NewGuestDoor(config Config) http.Handler {
	g := &guestDoor{
		Config: config, accounts: gp.NewAccountServiceClient(config.Roomd),
		guests: gp.NewGuestServiceClient(config.Roomd), relay: gp.NewRelayServiceClient(config.Mcpd),
		surface: gp.NewGuestSurfaceServiceClient(config.Roomd),
	}
	router := mux.NewRouter().SkipClean(true)
	for _, row := range g.routes() {
		serve := httpio.Handler(func(w http.ResponseWriter, r *http.Request) error {
			return row.handler.serve(exchange{w, r, &row, g.Root.Spool()})
		})
		if !row.public {
			serve = g.withKey(serve)
		}
		addRoute(router, row.path(), inGuestsWords(as(rpc.Visitor, serve)), row.method())
	}
	unmatched := inGuestsWords(func(w http.ResponseWriter, r *http.Request) error {
		if allowed := methodsFor(router, r); len(allowed) > 0 {
			return httpio.MethodNotAllowed(w, allowed...)
		}
		return fault.NotFound("NOT_FOUND", "This port is for guests. Connect an MCP client to /mcp, with a key.")
	})
	router.NotFoundHandler, router.MethodNotAllowedHandler = unmatched, unmatched
	return httpio.Guard(router)
}

// withKey passes on a request that has a key, marked as its account's.
func (g *guestDoor) withKey(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		found, err := g.checkKey(r)
		if err != nil {
			return err
		}
		defer g.calls.Add(-1)
		if g.calls.Add(1) > maxGuestCalls {
			return fault.RateLimited(5*time.Second, fmt.Sprintf("This server takes %d calls and sockets of guests at once.", maxGuestCalls))
		}
		return as(rpc.Account(found.GetAccount().GetId()), next)(w, r)
	}
}

// as names a request's principal.
func as(principal rpc.Principal, next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		return next(w, r.WithContext(rpc.WithPrincipal(r.Context(), principal)))
	}
}

func (g *guestDoor) checkKey(r *http.Request) (*gp.CheckKeyResponse, error) {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		key = ""
	}
	return g.accounts.CheckKey(r.Context(), &gp.CheckKeyRequest{Key: strings.ToValidUTF8(strings.TrimSpace(key), "?")})
}

func (g *guestDoor) serveAccount(w http.ResponseWriter, r *http.Request) error {
	found, err := g.checkKey(r)
	if err == nil {
		httpio.Reply(w, http.StatusOK, found.GetAccount())
	}
	return err
}

// inGuestsWords answers a fault in the form that guests' clients read.
func inGuestsWords(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := next(w, r)
		refusal, isFault := fault.As(err)
		if !isFault {
			return err
		}
		status, name := guestsName(refusal)
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		} else if refusal.RetryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(refusal.RetryAfter)))
		}
		httpio.Reply(w, status, &gp.GuestFault{Error: name, ErrorDescription: refusal.Message, RetryAfter: refusal.RetryAfter})
		return nil
	}
}

func guestsName(refusal *fault.Error) (status int, name string) {
	switch code := refusal.Code; {
	case code == "ROOM_CLOSED":
		return http.StatusConflict, "closed"
	case code == blob.CodeOverQuota:
		return http.StatusRequestEntityTooLarge, "over_quota"
	case code == "NO_HOST":
		return http.StatusConflict, "no_host"
	case code == codeTooFarBehind:
		return http.StatusGone, "too_far_behind"
	case code == codeUpgradeRequired:
		return http.StatusUpgradeRequired, "upgrade_required"
	case strings.HasSuffix(code, "TOO_LARGE"):
		return http.StatusRequestEntityTooLarge, "too_large"
	case refusal.HTTPStatus() == http.StatusBadRequest:
		return http.StatusBadRequest, "invalid_request"
	case refusal.RetryAfter > 0:
		return http.StatusTooManyRequests, "rate_limited"
	default:
		return refusal.HTTPStatus(), strings.ReplaceAll(strings.ToLower(http.StatusText(refusal.HTTPStatus())), " ", "_")
	}
}

func (g *guestDoor) serveMCP(w http.ResponseWriter, r *http.Request) error {
	request := &gp.RelayRequest{Headers: map[string]string{}, ReceivedAt: timestamppb.Now()}
	for name := range r.Header {
		if name == "Accept" || name == "Content-Type" || strings.HasPrefix(name, "Mcp-") {
			request.Headers[name] = strings.ToValidUTF8(strings.Join(r.Header.Values(name), ", "), "?")
		}
	}
	err := httpio.ReadBody(r, maxGuestBody, func(body io.Reader) (err error) {
		request.Body, err = io.ReadAll(body)
		return err
	})
	if err != nil {
		return err
	}
	answer, err := g.relay.Relay(r.Context(), request)
	if err != nil {
		return err
	}
	if w.Header().Set("Cache-Control", "no-store"); answer.GetContentType() != "" {
		w.Header().Set("Content-Type", answer.GetContentType())
	}
	w.WriteHeader(int(answer.GetStatus()))
	_, _ = w.Write(answer.GetBody())
	return nil
}
