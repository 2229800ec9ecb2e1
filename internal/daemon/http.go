package daemon

import (
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// httpIdle is longer than the 90 s for which cloudflared keeps a connection, so that we never
	// close one just as it is used again.
	httpIdle = 125 * time.Second
	// While stopping, a connection is closed when it has been quiet for quietIdle after a request, or for
	// quietNew before its first.
	quietIdle = 500 * time.Millisecond
	quietNew  = 2 * time.Second
)

// Serve answers HTTP on a listener. At a stop, new connections wait for the next process, and the
// requests under way are finished however long they take. The supervisor kills a process that takes too long.
// Each of adjustments may change the server before it starts.
func (p *Process) Serve(listener net.Listener, handler http.Handler, adjustments ...func(*http.Server)) {
	l := &httpListener{listener: listener, closed: make(chan struct{}), conns: map[net.Conn]connState{}}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if l.stopping.Load() {
				w.Header().Set("Connection", "close")
			}
			handler.ServeHTTP(w, r)
		}),
		ConnState:         l.track,
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       httpIdle,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	for _, adjust := range adjustments {
		adjust(server)
	}
	p.listeners = append(p.listeners, l)
	p.group.Add(func() error {
		defer close(l.closed)
		return server.Serve(listener)
	}, func(error) {
		// Close every listener before waiting, or one long request would keep the others open.
		for _, other := range p.listeners {
			other.stopping.Store(true)
			_ = other.listener.Close()
		}
		l.drain()
	})
}

// An httpListener is a listener and its connections. It replaces http.Server.Shutdown, which would close
// a connection whose request is still arriving, and so fail that request.
type httpListener struct {
	listener net.Listener
	stopping atomic.Bool
	// closed is closed when every connection that was accepted is in conns.
	closed chan struct{}

	mu    sync.Mutex
	conns map[net.Conn]connState
}

type connState struct {
	state http.ConnState
	since time.Time
}

func (l *httpListener) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if state == http.StateClosed || state == http.StateHijacked {
		delete(l.conns, conn)
	} else {
		l.conns[conn] = connState{state, time.Now()}
	}
}

// drain returns when no connection is left. A busy client gets Connection: close in its next response.
func (l *httpListener) drain() {
	<-l.closed
	for pause := time.Millisecond; l.closeQuiet() > 0; pause = min(2*pause, 100*time.Millisecond) {
		time.Sleep(pause)
	}
}

func (l *httpListener) closeQuiet() (left int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for conn, c := range l.conns {
		quiet := time.Since(c.since)
		if c.state == http.StateIdle && quiet > quietIdle || c.state == http.StateNew && quiet > quietNew {
			_ = conn.Close()
		}
	}
	return len(l.conns)
}
