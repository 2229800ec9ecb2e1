// Package api is the owner's HTTP API: a table that binds each route to an RPC, and the OpenAPI
// document that follows from it. Each noun has a file of rows, listed in routes.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/gorilla/mux"
	"google.golang.org/grpc"

	"bellteam/gateway/internal/access"
	"bellteam/gateway/internal/admin"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// Config is what the routes lead to.
type Config struct {
	Root       layout.Root
	Access     access.Policy
	Deliverd   grpc.ClientConnInterface
	Roomd      grpc.ClientConnInterface
	Schedulerd grpc.ClientConnInterface
	Notifyd    grpc.ClientConnInterface
	Supervisor grpc.ClientConnInterface
	// Mcpd serves the guests' tools, which they reach at GuestURL.
	Mcpd     grpc.ClientConnInterface
	GuestURL string
	Admin    *admin.Listener
	// Events serves the event streams, and WebApp every path outside the API.
	Events, WebApp httpio.Handler
	// Stopping ends when gateway is to stop, and with it the answers that would go on for ever.
	Stopping context.Context
}

type api struct {
	Config
	bots       pb.BotServiceClient
	cards      pb.CardServiceClient
	control    pb.ControlServiceClient
	logins     pb.LoginServiceClient
	messages   pb.MessageServiceClient
	notices    pb.NoticeServiceClient
	owner      pb.OwnerServiceClient
	setup      pb.SetupServiceClient
	posts      pb.PostServiceClient
	rooms      pb.RoomServiceClient
	schedules  pb.ScheduleServiceClient
	settings   pb.SettingServiceClient
	questions  pb.QuestionServiceClient
	secrets    pb.SecretServiceClient
	supervisor pb.SupervisorServiceClient
}

func newAPI(config Config) *api {
	return &api{
		Config:     config,
		bots:       pb.NewBotServiceClient(config.Deliverd),
		cards:      pb.NewCardServiceClient(config.Deliverd),
		control:    pb.NewControlServiceClient(config.Deliverd),
		logins:     pb.NewLoginServiceClient(config.Deliverd),
		messages:   pb.NewMessageServiceClient(config.Deliverd),
		notices:    pb.NewNoticeServiceClient(config.Deliverd),
		owner:      pb.NewOwnerServiceClient(config.Deliverd),
		setup:      pb.NewSetupServiceClient(config.Deliverd),
		posts:      pb.NewPostServiceClient(config.Roomd),
		rooms:      pb.NewRoomServiceClient(config.Roomd),
		schedules:  pb.NewScheduleServiceClient(config.Schedulerd),
		settings:   pb.NewSettingServiceClient(config.Supervisor),
		questions:  pb.NewQuestionServiceClient(config.Deliverd),
		secrets:    pb.NewSecretServiceClient(config.Deliverd),
		supervisor: pb.NewSupervisorServiceClient(config.Supervisor),
	}
}

func (a *api) routes() []route {
	return slices.Concat(
		a.botRoutes(),
		a.seatRoutes(),
		a.catalogRoutes(),
		a.messageRoutes(),
		a.roomRoutes(),
		a.postRoutes(),
		a.guestRoutes(),
		teamRoutes(a.Roomd),
		a.surfaceRoutes(),
		a.signalRoutes(),
		a.searchRoutes(),
		a.fileRoutes(),
		a.documentRoutes(),
		a.scheduleRoutes(),
		a.imageRoutes(),
		a.ownerRoutes(),
		a.cardRoutes(),
		a.secretRoutes(),
		a.noticeRoutes(),
		a.setupRoutes(),
		a.loginRoutes(),
		a.controlRoutes(),
		a.memoryRoutes(),
		a.historyRoutes(),
		a.settingRoutes(),
		a.pushRoutes(),
		a.diagnosticRoutes(),
		a.subscriptionRoutes(),
		a.eventRoutes(),
		a.systemRoutes(), a.backupRoutes(),
	)
}

// New gives the handler of the owner's listener.
func New(config Config) http.Handler {
	a := newAPI(config)
	// Guard has refused the paths that cleaning would redirect.
	router := mux.NewRouter().SkipClean(true)
	for _, row := range a.routes() {
		serve := httpio.Handler(func(w http.ResponseWriter, r *http.Request) error {
			err := row.handler.serve(exchange{w, r, &row, a.Root.Spool()})
			a.diagnose(r, &row, err)
			return err
		})
		if !row.public {
			serve = a.ownerOnly(serve)
		}
		methods := []string{row.method()}
		if row.method() == http.MethodGet {
			methods = append(methods, http.MethodHead)
		}
		addRoute(router, row.path(), logged(row.pattern, serve), methods...)
	}
	unmatched := a.ownerOnly(func(w http.ResponseWriter, r *http.Request) error {
		if allowed := methodsFor(router, r); len(allowed) > 0 {
			return httpio.MethodNotAllowed(w, allowed...)
		}
		if r.URL.Path == "/api" || strings.HasPrefix(r.URL.Path, "/api/") {
			return fault.NotFound("NOT_FOUND", "The API has no such route. GET /api/openapi.json lists them.")
		}
		return a.WebApp(w, r)
	})
	router.NotFoundHandler, router.MethodNotAllowedHandler = unmatched, unmatched
	return httpio.Guard(router)
}

func (a *api) ownerOnly(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		pass, err := a.Access.Admit(r)
		if err != nil {
			return err
		}
		// Only a read can go on for ever. A write that has begun is let finish.
		if r.Method == http.MethodGet && !pass.Until.IsZero() {
			ctx, cancel := context.WithDeadline(r.Context(), pass.Until)
			defer cancel()
			r = r.WithContext(ctx)
		}
		return as(rpc.Owner, next)(w, access.WithPass(r, pass))
	}
}

// logged notes writes and refusals. It names the route, as a path or a fault's sentence can quote the user.
func logged(route string, next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := next(w, r)
		if shown, isFault := fault.As(err); isFault {
			slog.InfoContext(r.Context(), "request refused", "route", route, "code", shown.Code)
		} else if err == nil && r.Method != http.MethodGet && r.Method != http.MethodHead {
			slog.InfoContext(r.Context(), "request", "route", route)
		}
		return err
	}
}
