package api

import (
	"net/http"
	"strings"

	"bellteam/gateway/internal/admin"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

func (a *api) diagnosticRoutes() []route {
	diagnostics := pb.NewDiagnosticServiceClient(a.Notifyd)
	list := func(r *http.Request, request *pb.ListDiagnosticsRequest) (*pb.ListDiagnosticsResponse, error) {
		listed, err := diagnostics.ListDiagnostics(r.Context(), request)
		if err == nil {
			listed.AdminAddress = a.Admin.Address()
		}
		return listed, err
	}
	return []route{
		{pattern: "POST /api/diagnostics", summary: "Report a failure of the Apple app.", handler: call(diagnostics.ReportDiagnostic), status: http.StatusAccepted, maxBody: maxAppBody},
		{
			pattern: "GET /api/diagnostics", summary: "List the failures of the app and the server, last seen first.", handler: reply(list),
			params: []param{query("status", "all, open or resolved. all unless given."), query("limit", "500 unless given, and at most 1,000.")},
		},
		{pattern: "PATCH /api/diagnostics/{fingerprint}", summary: "Resolve or reopen a diagnostic.", handler: call(diagnostics.SetDiagnosticStatus)},
	}
}

// diagnose counts a request that is about to get a 500. It names the route, and nothing of the request.
func (a *api) diagnose(r *http.Request, row *route, err error) {
	if err == nil || r.Context().Err() != nil || fault.From(err).HTTPStatus() != http.StatusInternalServerError {
		return
	}
	code := "SERVER_HTTP_500"
	if strings.HasPrefix(row.path(), "/api/secret-requests/") {
		code = "SERVER_SECRET_FAILED"
	}
	admin.Report(r.Context(), rpc.AsDaemon(a.Notifyd), code, "route="+row.pattern, "error="+fault.From(err).Code)
}
