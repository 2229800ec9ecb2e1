package admin

import (
	"context"
	"log/slog"
	"strings"

	"google.golang.org/grpc"

	"bellteam/internal/rpc"
	"bellteam/internal/settings"
	pb "bellteam/proto/bellteam/v1"
)

// Report counts a failure of the server's, and does not wait for that. Each fact is key=value.
func Report(ctx context.Context, notifyd grpc.ClientConnInterface, code string, facts ...string) {
	if id := rpc.RequestID(ctx); id != "" {
		facts = append(facts, "request="+id)
	}
	go func() {
		report := &pb.ReportServerFailureRequest{Code: code, Log: strings.Join(facts, "\n")}
		if _, err := pb.NewDiagnosticServiceClient(notifyd).ReportServerFailure(context.WithoutCancel(ctx), report); err != nil {
			slog.WarnContext(ctx, "report a failure", "code", code, "error", err)
		}
	}()
}

// reportSettings counts a feature that a hand edit has left on, and unable to work. "" is every feature.
func (l *Listener) reportSettings(ctx context.Context, featureID string) {
	listed, _ := l.Settings.List()
	for _, setting := range listed {
		if setting.GetError() == nil || featureID != "" && featureID != setting.GetId() {
			continue
		}
		code := "SERVER_FEATURE_CONFIGURATION_FAILED"
		if setting.GetId() == settings.CallBridge {
			code = "SERVER_CALL_CONFIGURATION_FAILED"
		}
		Report(ctx, l.Notifyd, code, "feature="+setting.GetId(), "error="+setting.GetError().GetMessage())
	}
}
