// Package admin is gateway's part in the diagnostics: it reports the server's failures, and lets a
// monitor that has the key read and resolve them, on a listener of its own.
package admin

import (
	"bytes"
	"crypto/subtle"
	"fmt"
	"net/http"

	"bellteam/gateway/internal/route"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/settings"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const maxBody = 1 << 20

func (l *Listener) handler() http.Handler {
	table := route.Table{
		Routes: []route.Route{
			route.Write("GET /api/admin/logs", l.list).Query("status", "").Query("limit", ""),
			l.mark("POST /api/admin/logs/resolve", pb.DiagnosticStatus_DIAGNOSTIC_STATUS_RESOLVED),
			l.mark("POST /api/admin/logs/reopen", pb.DiagnosticStatus_DIAGNOSTIC_STATUS_OPEN),
		},
		Admit: l.withKey,
		Unmatched: func(w http.ResponseWriter, r *http.Request, _ []string) error {
			return l.withKey(func(http.ResponseWriter, *http.Request) error {
				return fault.NotFound("NOT_FOUND",
					"This listener has GET /api/admin/logs, and POST /api/admin/logs/resolve and /reopen.")
			})(w, r)
		},
	}
	return httpio.Guard(table.Handler())
}

func (l *Listener) withKey(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		feature, _ := l.Settings.Get(settings.Diagnostics)
		if !feature.Works() || subtle.ConstantTimeCompare([]byte(httpio.Bearer(r)), []byte(feature.Values["key"])) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return fault.Unauthenticated("UNAUTHORIZED", "Send the diagnostics' admin key as Authorization: Bearer.")
		}
		return next(w, r)
	}
}

// list answers with a bare array.
func (l *Listener) list(w http.ResponseWriter, r *http.Request, request *pb.ListDiagnosticsRequest) error {
	listed, err := pb.NewDiagnosticServiceClient(l.Notifyd).ListDiagnostics(r.Context(), request)
	if err != nil {
		return err
	}
	var rows [][]byte
	for _, row := range listed.GetDiagnostics() {
		rows = append(rows, wire.Marshal(row))
	}
	httpio.SetJSON(w)
	fmt.Fprintf(w, "[%s]", bytes.Join(rows, []byte(",")))
	return nil
}

// mark makes a route that gives a diagnostic the status.
func (l *Listener) mark(pattern string, status pb.DiagnosticStatus) route.Route {
	return route.Reply(pattern, func(r *http.Request, request *pb.SetDiagnosticStatusRequest) (*pb.SetDiagnosticStatusResponse, error) {
		request.Status = status
		return pb.NewDiagnosticServiceClient(l.Notifyd).SetDiagnosticStatus(r.Context(), request)
	}).MaxBody(maxBody)
}
