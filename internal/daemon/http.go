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
	// While stopping, a connection is closed once it has been quiet for this long after a request, or
	// for longer before its first.
	quietIdle = 500 * time.Millisecond
	quietNew  = 2 * time.Second
)

// Serve answers HTTP on a listener. A stop leaves new connections to the next process and finishes
// the requests under way, however long they take: it is for the supervisor to lose patience.
func (p *Process) Serve(listener net.Listener, handler http.Handler) {
	d := &door{listener: listener, closed: make(chan struct{}), conns: map[net.Conn]connState{}}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if d.stopping.Load() {
				w.Header().Set("Connection", "close")
			}
			handler.ServeHTTP(w, r)
		}),
		ConnState:         d.track,
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       httpIdle,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	p.doors = append(p.doors, d)
	p.group.Add(func() error {
		defer close(d.closed)
		return server.Serve(listener)
	}, func(error) {
		// All close before any is waited for, or one long request would keep the others open.
		for _, other := range p.doors {
			other.stopping.Store(true)
			_ = other.listener.Close()
		}
		d.drain()
	})
}

// A door is one listener and its connections. It stands in for http.Server.Shutdown, which closes
// a connection whose request is on its way and so fails that request.
type door struct {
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

func (d *door) track(conn net.Conn, state http.ConnState) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if state == http.StateClosed || state == http.StateHijacked {
		delete(d.conns, conn)
	} else {
		d.conns[conn] = connState{state, time.Now()}
	}
}

// drain returns when no connection is left. A busy client leaves by itself, told by its next response.
func (d *door) drain() {
	<-d.closed
	for pause := time.Millisecond; d.closeQuiet() > 0; pause = min(2*pause, 100*time.Millisecond) {
		time.Sleep(pause)
	}
}

func (d *door) closeQuiet() (left int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for conn, c := range d.conns {
		if quiet := time.Since(c.since); c.state == http.StateIdle && quiet > quietIdle || c.state == http.StateNew && quiet > quietNew {
			_ = conn.Close()
		}
	}
	return len(d.conns)
}
