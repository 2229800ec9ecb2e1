// Package supervisor is `bellteam up`: it holds every listening socket, starts the six daemons on
// them, and keeps them running. While a daemon restarts, connections wait in its socket's backlog.
package supervisor

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/oklog/run"

	"bellteam/internal/daemon"
	"bellteam/internal/daemon/logs"
	"bellteam/internal/daemon/metrics"
	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	"bellteam/internal/version"
	pb "bellteam/proto/bellteam/v1"
)

type Config struct {
	Root layout.Root
	// RunDir is the folder of sockets. Empty means within the root, if its path is short enough.
	RunDir string
	// These are host:port, where port 0 takes any that is free.
	Listen, MCPListen, GuestListen string
	// Grace is how long a stop lets the turns under way finish.
	Grace time.Duration
	// KeepBackups is how many nightly backups are kept. Of Home, the owner's HOME for the CLIs, they take the configuration.
	KeepBackups int
	Home        string
	// Arguments gives the command line of a daemon, once the ports are known.
	Arguments func(name string, addresses *pb.Addresses) []string
	// Ready is called once the server has said that it is ready at that URL.
	Ready func(url string)
}

type supervisor struct {
	Config
	binary    string
	reaper    *reaper
	lifeline  *lifeline
	addresses *pb.Addresses
	// startedFrom is the file that binary named at the start.
	startedFrom os.FileInfo
	// keepers is in the order of daemon.Names.
	keepers []*keeper
	work    pb.WorkServiceClient
	// forced ends with the second signal, after which nothing is waited for.
	forced  context.Context
	closers []func() error
}

// Run serves until a signal comes, and returns when no process that it started is left.
func Run(config Config) (err error) {
	s := &supervisor{Config: config}
	stopping := s.watchSignals()
	defer s.release()
	if s.binary, err = ownPath(); err != nil {
		return err
	}
	if s.startedFrom, err = os.Stat(s.binary); err != nil {
		return err
	}
	lock, err := s.claimRoot()
	if err != nil {
		return err
	}
	log := logs.NewFile(s.Root, daemon.Supervisor)
	s.atExit(log.Close)
	slog.SetDefault(daemon.NewLogger(log, daemon.Supervisor))
	if s.lifeline, err = newLifeline(); err != nil {
		return err
	}
	if err := s.prepareDaemons(lock); err != nil {
		return err
	}
	listener, err := s.listenUnix(daemon.Supervisor)
	if err != nil {
		return err
	}
	deliverd := rpc.Dial(s.Root, daemon.Deliverd)
	s.atExit(deliverd.Close)
	s.work = pb.NewWorkServiceClient(rpc.AsDaemon(deliverd))
	server := rpc.NewServer(s.Root)
	pb.RegisterSupervisorServiceServer(server, service{supervisor: s})
	backups := s.newBackupKeeper(rpc.AsDaemon(deliverd))
	pb.RegisterBackupServiceServer(server, backups)
	metrics.Register(server)

	slog.Info("starting", "version", version.String(), "pid", os.Getpid(), "owner", s.addresses.GetOwner(), "mcp", s.addresses.GetMcp())
	s.reaper = startReaper()
	// A group stops its members in the order in which they were added.
	var group run.Group
	chores, stopChores := context.WithCancel(context.Background())
	serving, stopServing := context.WithCancel(stopping)
	group.Add(func() error { return s.serve(serving) }, func(error) { stopServing() })
	group.Add(func() error { return daemon.TrimWhenQuiet(chores) }, func(error) { stopChores() })
	group.Add(func() error { return backups.Run(chores) }, func(error) { stopChores() })
	s.keep(&group, true)
	s.keep(&group, false)
	group.Add(func() error { return server.Serve(listener) }, func(error) { server.Drain() })
	err = group.Run()

	s.lifeline.cut()
	s.reaper.sweep()
	if err != nil {
		daemon.LogFatal(slog.Default(), err)
	}
	slog.Info("stopped")
	return err
}

// watchSignals returns a context that ends with the first signal to stop. The second ends s.forced.
func (s *supervisor) watchSignals() context.Context {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	stopping, stop := context.WithCancel(context.Background())
	forced, force := context.WithCancel(context.Background())
	s.forced = forced
	go func() {
		<-signals
		stop()
		<-signals
		force()
	}()
	return stopping
}

// serve announces the server once it is ready, and lets the turns finish when ctx ends.
func (s *supervisor) serve(ctx context.Context) error {
	for _, k := range s.keepers {
		select {
		case <-ctx.Done():
			return nil
		case err := <-k.firstStart:
			if err != nil {
				return err
			}
		}
	}
	slog.Info("ready")
	fmt.Println("BellTeam is ready at", URL(s.addresses.GetOwner()))
	s.Ready(URL(s.addresses.GetOwner()))
	<-ctx.Done()
	s.finishTurns()
	return nil
}

func (s *supervisor) finishTurns() {
	if s.Grace == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(s.forced, s.Grace)
	defer cancel()
	explain := time.AfterFunc(300*time.Millisecond, func() {
		fmt.Fprintf(os.Stderr, "Waiting up to %s for bots to finish their turns. Press Ctrl-C again to stop at once.\n", s.Grace)
	})
	defer explain.Stop()
	slog.Info("letting turns finish", "grace", s.Grace.String())
	if _, err := s.work.Drain(ctx, &pb.DrainRequest{}); err != nil {
		slog.Warn("stopping before all turns have finished", "error", err)
	}
}

// keep adds the stateless daemons, or the others, to the group. The stateless ones stop first, since
// their last requests need the others.
func (s *supervisor) keep(group *run.Group, stateless bool) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	group.Add(func() error {
		defer close(stopped)
		var keepers sync.WaitGroup
		for _, k := range s.keepers {
			if k.stateless == stateless {
				keepers.Go(func() { k.run(ctx) })
			}
		}
		keepers.Wait()
		return nil
	}, func(error) {
		cancel()
		<-stopped
	})
}

// atExit has Run call release as it returns, last in first out.
func (s *supervisor) atExit(release func() error) { s.closers = append(s.closers, release) }

func (s *supervisor) release() {
	for _, release := range slices.Backward(s.closers) {
		_ = release() // The process ends next.
	}
}
