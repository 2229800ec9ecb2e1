package supervisor

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"

	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
)

// stopTimeout is within the time for which callers wait for a daemon to come back.
const stopTimeout = 4 * time.Second

// A process is one run of a daemon.
type process struct {
	*child
	// conn reaches this process and no other.
	conn *grpc.ClientConn
	// ready is closed when it serves.
	ready       chan struct{}
	cannotWrite atomic.Bool
	damaged     atomic.Bool
	hung        atomic.Bool
}

func (s *supervisor) startProcess(cmd *exec.Cmd, name, socketName string) (*process, error) {
	conn := rpc.DialOnce(s.Root, socketName)
	release := func() {
		_ = conn.Close()
		_ = os.Remove(s.Root.Socket(socketName))
	}
	child, err := s.reaper.start(cmd)
	if err != nil {
		release()
		return nil, err
	}
	p := &process{child: child, conn: conn, ready: make(chan struct{})}
	alive, cancel := context.WithCancel(context.Background())
	go p.watchStorage(alive)
	go p.watchHealth(alive, daemon.DatabaseHealth, p.damaged.Store)
	go func() {
		<-p.exited
		cancel()
	}()
	go func() {
		defer release()
		if awaitHang(alive, p, p.frozen) {
			slog.Error("a daemon hangs", "name", name, "pid", p.pid)
			p.hung.Store(true)
			p.signal(syscall.SIGKILL)
		}
	}()
	return p, nil
}

// watchStorage follows whether the process can write. The first answer shows that it serves.
func (p *process) watchStorage(ctx context.Context) {
	p.watchHealth(ctx, daemon.StorageHealth, func(failing bool) {
		p.cannotWrite.Store(failing)
		if !p.isReady() {
			close(p.ready)
		}
	})
}

func (p *process) watchHealth(ctx context.Context, service string, hear func(failing bool)) {
	request := &grpc_health_v1.HealthCheckRequest{Service: service}
	stream, err := grpc_health_v1.NewHealthClient(p.conn).Watch(ctx, request, grpc.WaitForReady(true))
	for err == nil {
		var health *grpc_health_v1.HealthCheckResponse
		if health, err = stream.Recv(); err == nil {
			hear(health.GetStatus() == grpc_health_v1.HealthCheckResponse_NOT_SERVING)
		}
	}
}

func (p *process) answers(ctx context.Context, within time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	_, err := grpc_health_v1.NewHealthClient(p.conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	return err == nil
}

func (p *process) isReady() bool {
	select {
	case <-p.ready:
		return true
	default:
		return false
	}
}

// stop asks the process to end, and kills it if it takes too long or forced ends.
func (p *process) stop(forced context.Context) {
	p.signal(syscall.SIGTERM)
	ctx, cancel := context.WithTimeout(forced, stopTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { p.signal(syscall.SIGKILL) })()
	<-p.exited
}

// wasKilled reports whether something outside ended a process that was serving.
func (p *process) wasKilled() bool {
	return p.isReady() && !p.hung.Load() && p.status.Signaled() && p.status.Signal() == syscall.SIGKILL
}
