// Package daemon is the one way in which the six daemons start, report their health and stop.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/oklog/run"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"bellteam/internal/daemon/metrics"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/wire"
)

// The processes, by the names of their sockets and logs.
const (
	Supervisor = "supervisor"
	Gateway    = "gateway"
	Deliverd   = "deliverd"
	Roomd      = "roomd"
	Schedulerd = "schedulerd"
	Notifyd    = "notifyd"
	Mcpd       = "mcpd"
)

// Names lists the six daemons.
var Names = []string{Gateway, Deliverd, Roomd, Schedulerd, Notifyd, Mcpd}

// StorageHealth is the gRPC health service that stops serving while a daemon cannot write.
const StorageHealth = "storage"

// Process is a daemon being put together.
type Process struct {
	// GRPC is where the daemon registers its services.
	GRPC *rpc.Server

	name      string
	root      layout.Root
	health    *health.Server
	group     run.Group
	listeners []*httpListener
	workers   []func(context.Context) error
	closers   []func() error
}

// Run calls setUp and then serves until a part fails, a signal comes, ctx ends or the supervisor
// dies. Servers drain first, then workers stop, then what was deferred is closed.
// The contexts of setUp and of the workers are in the daemon's own name; a request's never is.
func Run(ctx context.Context, name string, root layout.Root, setUp func(context.Context, *Process) error) (err error) {
	slog.SetDefault(NewLogger(os.Stderr, name))
	wire.SetRoot(root)
	ctx, stop := signal.NotifyContext(rpc.WithPrincipal(ctx, rpc.Daemon), os.Interrupt, syscall.SIGTERM)
	defer stop()

	p := &Process{GRPC: rpc.NewServer(root), name: name, root: root, health: health.NewServer()}
	defer func() {
		for _, release := range slices.Backward(p.closers) {
			err = errors.Join(err, release())
		}
	}()
	grpc_health_v1.RegisterHealthServer(p.GRPC, p.health)
	metrics.Register(p.GRPC)
	p.setWritable(true)
	p.Go(TrimWhenQuiet)
	listener, err := InheritedListener(FileGRPC)
	if err != nil {
		return err
	}
	control, err := InheritedListener(FileControl)
	if err != nil {
		return err
	}
	lifeline, err := Inherited(FileLifeline)
	if err != nil {
		return err
	}
	go func() {
		AwaitSupervisorDeath(lifeline)
		slog.Error("the supervisor is gone")
		os.Exit(1)
	}()
	if err := setUp(ctx, p); err != nil {
		return fmt.Errorf("start %s: %w", name, err)
	}

	// A group stops its members in the order in which they were added.
	p.group.Add(func() error { return p.GRPC.Serve(listener) }, func(error) { p.GRPC.Drain() })
	p.group.Add(func() error { return p.GRPC.Serve(control) }, func(error) {})
	for _, work := range p.workers {
		working, cancel := context.WithCancel(context.WithoutCancel(ctx))
		p.group.Add(func() error { return work(working) }, func(error) { cancel() })
	}
	p.group.Add(func() error { <-ctx.Done(); return nil }, func(error) { stop() })
	slog.Info("serving", "pid", os.Getpid())
	return p.group.Run()
}

// Dial connects to another daemon, or to the supervisor, for the life of the process.
func (p *Process) Dial(name string) *grpc.ClientConn {
	conn := rpc.Dial(p.root, name)
	p.Defer(conn.Close)
	return conn
}

// Go runs work for the life of the process. The process stops when work returns.
func (p *Process) Go(work func(context.Context) error) {
	p.workers = append(p.workers, work)
}

// Defer releases something when everything has stopped, last in first out.
func (p *Process) Defer(release func() error) {
	p.closers = append(p.closers, release)
}

// setWritable tells the supervisor, through StorageHealth, whether the daemon can save.
func (p *Process) setWritable(writable bool) {
	state := grpc_health_v1.HealthCheckResponse_NOT_SERVING
	if writable {
		state = grpc_health_v1.HealthCheckResponse_SERVING
	}
	p.health.SetServingStatus(StorageHealth, state)
}
