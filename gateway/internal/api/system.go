package api

import (
	"net/http"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) systemRoutes() []route {
	return []route{
		{pattern: "GET /healthz", summary: "503 while a daemon stays down or cannot write. Open to anyone.", handler: reply(a.health), public: true},
		{pattern: "GET /readyz", summary: "503 unless all six daemons serve.", handler: reply(a.readiness)},
		{pattern: "GET /api/session", summary: "Say whether this request is let in. Open to anyone.", handler: reply(a.session), public: true},
		{pattern: "GET /api/openapi.json", summary: "Read this document.", handler: raw(jsonType, a.serveDocument)},
		{pattern: "GET /api/system", summary: "Read the state of the daemons and seats.", handler: call(a.supervisor.GetStatus)},
		{pattern: "POST /api/system/daemons/{name}/restart", summary: "Restart a daemon.", handler: call(a.supervisor.RestartDaemon)},
		{
			pattern: "GET /api/system/daemons/{name}/log", summary: "Read the end of a daemon's log.",
			handler: call(a.supervisor.ReadLog), params: []param{query("lines", "200 unless given, and at most 2,000.")},
		},
	}
}

func (a *api) session(r *http.Request, _ *emptypb.Empty) (*pb.Session, error) {
	pass, refusal := a.Access.Admit(r)
	return &pb.Session{Authenticated: refusal == nil, AuthMode: pass.Mode}, nil
}

func (a *api) health(r *http.Request, _ *emptypb.Empty) (*pb.Health, error) {
	const code = "DAEMON_UNHEALTHY"
	health, err := a.checkDaemons(r, code, (*pb.DaemonStatus).GetProblem)
	if _, refusal := a.Access.Admit(r); err != nil && refusal != nil {
		return nil, fault.Unavailable(code, "BellTeam has a problem. Its owner can see which.")
	}
	return health, err
}

func (a *api) readiness(r *http.Request, _ *emptypb.Empty) (*pb.Health, error) {
	return a.checkDaemons(r, "DAEMON_NOT_READY", func(daemon *pb.DaemonStatus) string {
		if daemon.GetState() == pb.DaemonState_DAEMON_STATE_READY {
			return ""
		}
		return "its state is " + wire.Name(daemon.GetState())
	})
}

// checkDaemons fails with code, and names each daemon, while complain has anything to say of one.
func (a *api) checkDaemons(r *http.Request, code string, complain func(*pb.DaemonStatus) string) (*pb.Health, error) {
	status, err := a.supervisor.GetStatus(rpc.WithPrincipal(r.Context(), rpc.Daemon), &pb.GetStatusRequest{OmitSeats: true})
	if err != nil {
		return nil, err
	}
	var complaints []string
	for _, daemon := range status.GetDaemons() {
		if complaint := complain(daemon); complaint != "" {
			complaints = append(complaints, daemon.GetName()+": "+strings.TrimSuffix(complaint, ".")+".")
		}
	}
	if len(complaints) > 0 {
		return nil, fault.Unavailable(code, "%s", strings.Join(complaints, " "))
	}
	return &pb.Health{Status: "ok"}, nil
}
