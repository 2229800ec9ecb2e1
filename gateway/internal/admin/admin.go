// Package admin is gateway's part in the diagnostics: it reports the server's failures, and lets a
// monitor that has the key read and resolve them, on a listener of its own.
package admin

import (
	"bytes"
	"crypto/subtle"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/gorilla/mux"

	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
	"bellteam/internal/settings"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const maxBody = 1 << 20

func (l *Listener) handler() http.Handler {
	router := mux.NewRouter().SkipClean(true)
	router.Handle("/api/admin/logs", httpio.Handler(l.list)).Methods(http.MethodGet)
	router.Handle("/api/admin/logs/resolve", l.mark(pb.DiagnosticStatus_DIAGNOSTIC_STATUS_RESOLVED)).Methods(http.MethodPost)
	router.Handle("/api/admin/logs/reopen", l.mark(pb.DiagnosticStatus_DIAGNOSTIC_STATUS_OPEN)).Methods(http.MethodPost)
	router.NotFoundHandler = httpio.Handler(func(http.ResponseWriter, *http.Request) error {
		return fault.NotFound("NOT_FOUND", "This listener has GET /api/admin/logs, and POST /api/admin/logs/resolve and /reopen.")
	})
	router.MethodNotAllowedHandler = router.NotFoundHandler
	return httpio.Guard(httpio.Handler(func(w http.ResponseWriter, r *http.Request) error {
		if !l.hasKey(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return fault.Unauthenticated("UNAUTHORIZED", "Send the diagnostics' admin key as Authorization: Bearer.")
		}
		router.ServeHTTP(w, r)
		return nil
	}))
}

func (l *Listener) hasKey(r *http.Request) bool {
	feature, _ := pb.NewSettingServiceClient(l.Supervisor).GetFeature(r.Context(), &pb.GetFeatureRequest{FeatureId: settings.Diagnostics})
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return isOn(feature) && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(given), []byte(feature.GetValues()["key"])) == 1
}

func isOn(feature *pb.GetFeatureResponse) bool {
	return feature.GetEnabled() && feature.GetProblem() == nil
}

// list answers with a bare array.
func (l *Listener) list(w http.ResponseWriter, r *http.Request) error {
	request := new(pb.ListDiagnosticsRequest)
	for _, key := range []string{"status", "limit"} {
		if value := r.URL.Query().Get(key); value != "" {
			if err := wire.Set(request, key, value); err != nil {
				return err
			}
		}
	}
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

func (l *Listener) mark(status pb.DiagnosticStatus) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		request := new(pb.SetDiagnosticStatusRequest)
		if err := httpio.ReadBody(r, maxBody, func(body io.Reader) error { return wire.Decoder{}.Decode(body, request) }); err != nil {
			return err
		}
		request.Status = status
		row, err := pb.NewDiagnosticServiceClient(l.Notifyd).SetDiagnosticStatus(r.Context(), request)
		if err == nil {
			httpio.Reply(w, http.StatusOK, row)
		}
		return err
	}
}
