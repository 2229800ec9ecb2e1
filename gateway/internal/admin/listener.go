package admin

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/settings"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const (
	noticeTopic = "diagnostics/listen"
	retryEvery  = time.Second
	// failuresBeforeNotice is how many tries may fail before the owner is told. The last gateway may still have the port.
	failuresBeforeNotice = 10
)

// Listener serves the admin API while the feature is on. Unlike the others, its socket is not held by
// the supervisor, since the port must be free while it is off.
type Listener struct {
	// Listen is host:port.
	Listen            string
	Settings          settings.File
	Deliverd, Notifyd grpc.ClientConnInterface

	changed  wait.Broadcast
	server   atomic.Pointer[http.Server] // nil while closed
	failures int
	// posted and resolved say what this gateway last did with the notice. Both begin false, since an
	// earlier gateway's notice may still stand.
	posted, resolved bool
}

// Address is where it listens, or "".
func (l *Listener) Address() string {
	if server := l.server.Load(); server != nil {
		return server.Addr
	}
	return ""
}

// SettingChanged takes what settings.File.Follow gives.
func (l *Listener) SettingChanged(ctx context.Context, featureID string) {
	l.changed.Wake()
	l.reportSettings(ctx, featureID)
}

// Run opens and closes the listener as the setting says, until ctx ends.
func (l *Listener) Run(ctx context.Context) {
	defer l.close()
	for {
		var retry <-chan time.Time
		changed := l.changed.Next()
		feature, _ := l.Settings.Get(settings.Diagnostics)
		var listenErr error
		if !feature.Works() {
			l.close()
		} else {
			listenErr = l.open()
		}
		if err := l.updateNotice(ctx, listenErr); err != nil && ctx.Err() == nil {
			slog.Warn("report on the admin listener", "trouble", listenErr, "error", err)
		}
		if listenErr != nil {
			retry = time.After(retryEvery)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-retry:
		}
	}
}

func (l *Listener) open() error {
	if l.server.Load() != nil {
		return nil
	}
	listener, err := net.Listen("tcp", l.Listen)
	if err != nil {
		return err
	}
	server := &http.Server{
		Addr:              listener.Addr().String(),
		Handler:           l.handler(),
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       2 * time.Minute,
	}
	go func() { _ = server.Serve(listener) }()
	l.server.Store(server)
	return nil
}

func (l *Listener) close() {
	if server := l.server.Swap(nil); server != nil {
		_ = server.Close()
	}
}

// updateNotice keeps the owner's notice in step with listenErr, which is nil when there is none.
func (l *Listener) updateNotice(ctx context.Context, listenErr error) (err error) {
	notices := pb.NewNoticeServiceClient(l.Deliverd)
	if listenErr == nil {
		l.failures = 0
		if !l.resolved {
			err = daemon.Notify(ctx, notices, noticeTopic, nil)
			l.posted, l.resolved = false, err == nil
		}
		return err
	}
	l.failures++
	if l.failures >= failuresBeforeNotice && !l.posted {
		err = daemon.Notify(ctx, notices, noticeTopic,
			fault.Unavailable("DIAGNOSTICS_LISTEN_FAILED", "The diagnostics' admin API is closed: %v. Check --admin-listen.", listenErr))
		l.posted, l.resolved = err == nil, false
	}
	return err
}
