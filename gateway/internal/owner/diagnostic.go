package owner

import (
	"net/http"
	"strings"

	"bellteam/gateway/internal/admin"
	"bellteam/gateway/internal/route"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) diagnosticRoutes() []route.Route {
	diagnostics := pb.NewDiagnosticServiceClient(a.Notifyd)
	list := func(r *http.Request, request *pb.ListDiagnosticsRequest) (*pb.ListDiagnosticsResponse, error) {
		listed, err := diagnostics.ListDiagnostics(r.Context(), request)
		if err == nil {
			listed.AdminAddress = a.Admin.Address()
		}
		return listed, err
	}
	return []route.Route{
		route.Call("POST /api/diagnostics", diagnostics.ReportDiagnostic).
			Doc("Report a failure of the Apple app.").
			MaxBody(maxAppBody).
			Status(http.StatusAccepted),
		route.Reply("GET /api/diagnostics", list).
			Doc("List the failures of the app and the server, last seen first.").
			Query("status", "all, open or resolved. all unless given.").
			Query("limit", "500 unless given, and at most 1,000."),
		route.Call("PATCH /api/diagnostics/{fingerprint}", diagnostics.SetDiagnosticStatus).
			Doc("Resolve or reopen a diagnostic."),
	}
}

// diagnose counts a request that is about to get a 500. It names the route, and nothing of the request.
func (a *api) diagnose(r *http.Request, failed route.Route, err error) {
	if r.Context().Err() != nil || fault.From(err).HTTPStatus() != http.StatusInternalServerError {
		return
	}
	code := "SERVER_HTTP_500"
	if strings.Contains(failed.Pattern, " /api/secret-requests/") {
		code = "SERVER_SECRET_FAILED"
	}
	admin.Report(r.Context(), rpc.AsDaemon(a.Notifyd), code, "route="+failed.Pattern, "error="+fault.PublicCode(fault.From(err).Code))
}
