package owner

import (
	"net/http"
	"strings"

	"google.golang.org/protobuf/types/known/emptypb"

	"bellteam/gateway/internal/events"
	"bellteam/gateway/internal/route"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) systemRoutes() []route.Route {
	notices := pb.NewNoticeServiceClient(a.Deliverd)
	backups := pb.NewBackupServiceClient(a.Supervisor)
	return []route.Route{
		route.Reply("GET /healthz", a.health).
			Doc("503 while a daemon stays down or cannot write. Open to anyone.").
			OpenToAnyone(),
		route.Reply("GET /readyz", a.readiness).
			Doc("503 unless all six daemons serve."),
		route.Raw("GET /api/openapi.json", a.serveOpenAPI).
			Doc("Read this document.").
			ReturnsMedia(route.JSON),
		route.Call("GET /api/system", a.supervisor.GetStatus).
			Doc("Read the state of the daemons and seats."),
		route.Call("GET /api/system/sandbox", pb.NewReachServiceClient(a.Deliverd).GetSandbox).
			Doc("Say what this server's kernel does not keep bots from."),
		route.Call("POST /api/system/daemons/{name}/restart", a.supervisor.RestartDaemon).
			Doc("Restart a daemon."),
		route.Call("GET /api/system/daemons/{name}/log", a.supervisor.ReadLog).
			Doc("Read the end of a daemon's log.").
			Query("lines", "200 unless given, and at most 2,000."),

		route.Call("GET /api/system/backups", backups.ListBackups).
			Doc("List the backups in the data folder."),
		route.Call("POST /api/system/backups", backups.StartBackup).
			Doc("Begin a backup, unless one is under way.").
			Status(http.StatusAccepted),

		route.Call("GET /api/access-changes", pb.NewAccessLogServiceClient(a.Deliverd).ListAccessChanges).
			Query("before", "The id of the last change of the page before.").
			Doc("List the changes to who may come in and to what bots may reach, newest first."),
		route.Call("GET /api/notices", notices.ListNotices).
			Doc("List the notices that stand, newest first."),
		route.Call("POST /api/notices/{noticeId}/dismiss", notices.DismissNotice).
			Doc("Hide a notice."),

		route.Call("GET /api/settings", a.settings.ListSettings).
			Doc("List the optional features. A secret's value is never given."),
		route.Call("PATCH /api/settings/{featureId}", a.settings.UpdateSetting).
			Doc("Switch a feature, or change the values that are sent."),

		route.Raw("GET /api/events", a.Events).
			Doc("Follow changes as server-sent events.").
			Query("detail", "1 for the stream that says what changed. The plain one has only `ready` and `messages`.").
			Header("Last-Event-ID", "On the detail stream, the id of the last event seen. What came after it is sent first.").
			Query("lastEventId", "The same, for a new EventSource, which cannot set headers. The header wins.").
			ReturnsEvents(events.Payloads),
	}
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

// checkDaemons fails with code if problemOf finds a problem in any daemon. The sentence lists them all.
func (a *api) checkDaemons(r *http.Request, code string, problemOf func(*pb.DaemonStatus) string) (*pb.Health, error) {
	status, err := a.supervisor.GetStatus(rpc.WithPrincipal(r.Context(), rpc.Daemon), &pb.GetStatusRequest{OmitSeats: true})
	if err != nil {
		return nil, err
	}
	var problems []string
	for _, daemon := range status.GetDaemons() {
		if problem := problemOf(daemon); problem != "" {
			problems = append(problems, daemon.GetName()+": "+strings.TrimSuffix(problem, ".")+".")
		}
	}
	if len(problems) > 0 {
		return nil, fault.Unavailable(code, "%s", strings.Join(problems, " "))
	}
	return &pb.Health{Status: "ok"}, nil
}
