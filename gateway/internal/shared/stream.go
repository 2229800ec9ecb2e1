package shared

import (
	"context"
	"io"
	"net/http"
	"time"

	"google.golang.org/grpc"
)

// A Stream passes a daemon's answers on to an HTTP client as they come.
type Stream[Answer any] struct {
	// Open begins the call.
	Open      func(context.Context) (grpc.ServerStreamingClient[Answer], error)
	MediaType string
	// Format gives an answer's text. It gets nil when nothing has come for a Heartbeat.
	Format    func(*Answer) string
	Heartbeat time.Duration
}

// Serve ends with stopping, or when the daemon or the client goes. Only the first answer can be an error.
func (s Stream[Answer]) Serve(stopping context.Context, w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(stopping, cancel)()
	stream, err := s.Open(ctx)
	if err != nil {
		return err
	}
	next, err := stream.Recv()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", s.MediaType)
	w.Header().Set("Cache-Control", "no-store, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	answers := make(chan *Answer)
	go func() {
		defer cancel()
		for answer, err := stream.Recv(); err == nil; answer, err = stream.Recv() {
			select {
			case answers <- answer:
			case <-ctx.Done():
			}
		}
	}()
	control := http.NewResponseController(w)
	for r.Method != http.MethodHead {
		if _, err := io.WriteString(w, s.Format(next)); err != nil || control.Flush() != nil {
			break
		}
		select {
		case next = <-answers:
		case <-time.After(s.Heartbeat):
			next = nil
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}
