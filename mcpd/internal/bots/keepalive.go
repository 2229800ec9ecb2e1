package bots

import (
	"maps"
	"net/http"
	"sync"
	"time"
)

const beatEvery = 15 * time.Second

// keepAlive sends a space now and then until next begins its answer. A tool call that needs the owner's
// approval can take hours, and HTTP clients give up on a silent connection after some minutes. JSON may
// begin with any number of spaces. An answer that comes after the first one has the status 200.
func keepAlive(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		waiting := &paddingWriter{out: w, header: w.Header().Clone()}
		waiting.mu.Lock()
		waiting.timer = time.AfterFunc(beatEvery, waiting.beat)
		waiting.mu.Unlock()
		defer waiting.WriteHeader(http.StatusOK)
		next.ServeHTTP(waiting, r)
	})
}

type paddingWriter struct {
	out http.ResponseWriter
	// header is the handler's own, so that it can be set while a beat is sent.
	header http.Header

	mu       sync.Mutex // Guards the rest, and out until answered.
	timer    *time.Timer
	padded   bool
	answered bool
}

func (w *paddingWriter) beat() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.answered {
		return
	}
	w.padded = true
	w.out.Header().Set("Content-Type", "application/json")
	_, _ = w.out.Write([]byte(" "))
	_ = http.NewResponseController(w.out).Flush()
	w.timer.Reset(beatEvery)
}

func (w *paddingWriter) Header() http.Header { return w.header }

func (w *paddingWriter) WriteHeader(status int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.answered && !w.padded {
		maps.Copy(w.out.Header(), w.header)
		w.out.WriteHeader(status)
	}
	w.answered = true
	w.timer.Stop()
}

func (w *paddingWriter) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.out.Write(data)
}

func (w *paddingWriter) Flush() {
	w.WriteHeader(http.StatusOK)
	_ = http.NewResponseController(w.out).Flush()
}
