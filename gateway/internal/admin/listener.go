package admin

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/settings"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const (
	noticeTopic = "diagnostics/listen"
	retryEvery  = time.Second
	// patience is how many tries may fail before the owner is told. The last gateway may still have the port.
	patience = 10
)

// Listener serves the admin API while the feature is on. Unlike the others, its socket is not held by
// the supervisor, since the port must be free while it is off.
type Listener struct {
	// Listen is host:port.
	Listen                        string
	Supervisor, Deliverd, Notifyd grpc.ClientConnInterface

	changed  wait.Broadcast
	server   atomic.Pointer[http.Server] // nil while closed
	failures int
	// told is true once this gateway has posted the notice, and cleared once it has resolved it. At first
	// neither is, as an earlier gateway's notice may stand.
	told, cleared bool
}

// Address is where it listens, or "".
func (l *Listener) Address() string {
	if server := l.server.Load(); server != nil {
		return server.Addr
	}
	return ""
}

// SettingChanged takes what settings.Follow gives.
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
		feature, _ := pb.NewSettingServiceClient(l.Supervisor).GetFeature(ctx, &pb.GetFeatureRequest{FeatureId: settings.Diagnostics})
		var trouble error
		if !isOn(feature) {
			l.close()
		} else {
			trouble = l.open()
		}
		if err := l.tell(ctx, trouble); err != nil && ctx.Err() == nil {
			slog.Warn("report on the admin listener", "trouble", trouble, "error", err)
		}
		if trouble != nil {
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
	server := &http.Server{Addr: listener.Addr().String(), Handler: l.handler(), ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }()
	l.server.Store(server)
	return nil
}

func (l *Listener) close() {
	if server := l.server.Swap(nil); server != nil {
		_ = server.Close()
	}
}

// tell keeps the owner's notice in step with trouble, which is nil when there is none.
func (l *Listener) tell(ctx context.Context, trouble error) (err error) {
	notices := pb.NewNoticeServiceClient(l.Deliverd)
	if trouble == nil {
		if l.failures = 0; !l.cleared {
			_, err = notices.ResolveNotice(ctx, &pb.ResolveNoticeRequest{Topic: noticeTopic})
			l.told, l.cleared = false, err == nil
		}
	} else if l.failures++; l.failures >= patience && !l.told {
		_, err = notices.PostNotice(ctx, &pb.PostNoticeRequest{Notice: &pb.Notice{
			Topic: noticeTopic, Code: "DIAGNOSTICS_LISTEN_FAILED", Message: fmt.Sprintf("The diagnostics' admin API is closed: %v. Check --admin-listen.", trouble),
		}})
		l.told, l.cleared = err == nil, false
	}
	return err
}
