package callbridge

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/settings"
	pb "bellteam/proto/bellteam/v1"
)

const noticeTopic = "call-bridge/socket"

// Socket keeps the Unix socket for incoming calls open while the feature is on.
type Socket struct {
	Path     string
	Handler  http.Handler
	Settings settings.File
	Deliverd grpc.ClientConnInterface
	Notices  pb.NoticeServiceClient

	server *http.Server // nil while closed
}

// Run follows the setting until ctx ends. It then leaves the file, which the next mcpd may have made anew.
func (s *Socket) Run(ctx context.Context) error {
	defer s.close()
	s.Settings.Follow(ctx, s.Deliverd, func(string) {
		feature, err := s.Settings.Get(settings.CallBridge)
		switch {
		case err != nil, feature.Enabled == (s.server != nil):
		case feature.Enabled:
			s.report(ctx, s.open())
		default:
			s.close()
			_ = os.Remove(s.Path)
		}
	})
	return nil
}

func (s *Socket) open() error {
	if info, err := os.Lstat(s.Path); err == nil && info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s is there already, and is no socket", s.Path)
	}
	_ = os.Remove(s.Path)
	if err := os.MkdirAll(filepath.Dir(s.Path), 0o700); err != nil {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: s.Path, Net: "unix"})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	server := &http.Server{Handler: s.Handler, ReadHeaderTimeout: 30 * time.Second}
	go func() { _ = server.Serve(listener) }()
	s.server = server
	// There is no other login, so only this user and its group may connect.
	return os.Chmod(s.Path, 0o660)
}

func (s *Socket) close() {
	if s.server != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_ = s.server.Shutdown(ctx)
		s.server = nil
	}
}

func (s *Socket) report(ctx context.Context, trouble error) {
	if trouble != nil {
		trouble = fault.Unavailable("CALL_BRIDGE_SOCKET_FAILED", "Calls cannot come in: %v. Check --call-bridge-socket.", trouble)
	}
	if err := daemon.Notify(ctx, s.Notices, noticeTopic, trouble); err != nil {
		slog.Warn("report on the call bridge's socket", "trouble", trouble, "error", err)
	}
}
