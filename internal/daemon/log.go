package daemon

import (
	"context"
	"io"
	"log/slog"

	"bellteam/internal/rpc"
)

// FatalMessage is the message under which a daemon logs the error that ends it. The supervisor shows
// that error in the status.
const FatalMessage = "cannot go on"

// LogFatal logs the error that ends the process.
func LogFatal(logger *slog.Logger, err error) { logger.Error(FatalMessage, "error", err) }

// NewLogger writes JSON lines that name the process and, given a context, its request.
func NewLogger(out io.Writer, name string) *slog.Logger {
	plain := slog.NewJSONHandler(out, nil).WithAttrs([]slog.Attr{slog.String("daemon", name)})
	return slog.New(requestHandler{plain})
}

type requestHandler struct{ slog.Handler }

func (h requestHandler) Handle(ctx context.Context, record slog.Record) error {
	if id := rpc.RequestID(ctx); id != "" {
		record.AddAttrs(slog.String("request", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h requestHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return requestHandler{h.Handler.WithAttrs(attrs)}
}
