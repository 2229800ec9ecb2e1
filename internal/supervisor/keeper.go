package supervisor

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/daemon/logs"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// crashLoop is how many failures in a row count as a problem.
	crashLoop = 3
	// steadyAfter is how long a process must serve for the failures before it to be forgotten.
	steadyAfter = 10 * time.Second
	// briefRestart is how long a daemon may be away before that counts as a problem.
	briefRestart = 10 * time.Second
	firstPause   = 100 * time.Millisecond
	longestPause = 30 * time.Second
)

// A keeper keeps one daemon running.
type keeper struct {
	name string
	// A stateless daemon's next process can start while the last one finishes its requests. That may
	// take hours: an MCP call can wait for the owner's approval.
	stateless bool
	launch    func(serial int32) (*process, error)
	output    *logs.Pipe
	forced    context.Context
	// requests takes planned restarts, each with the place for its outcome.
	requests chan chan error
	// firstStart gets nil when the daemon first serves, or why it cannot.
	firstStart chan error

	// These belong to run.
	waiting  []chan error
	retiring sync.WaitGroup

	mu       sync.Mutex // guards the rest, which only run changes
	current  *process
	state    pb.DaemonState
	since    time.Time
	restarts int32
	failures int
	cause    string
	// flapping means that the last failure came soon after the daemon served, so that serving again
	// proves little.
	flapping bool
}

// run returns when ctx has ended and so have the daemon's processes.
func (k *keeper) run(ctx context.Context) {
	defer k.retiring.Wait()
	k.waiting = []chan error{k.firstStart}
	for ; ctx.Err() == nil; k.update(func() { k.restarts++ }) {
		k.output.Forget()
		p, err := k.launch(k.restarts)
		if err != nil {
			k.backOff(ctx, err.Error(), false)
			continue
		}
		k.enter(pb.DaemonState_DAEMON_STATE_STARTING, p)
		if planned := k.watch(ctx, p); planned {
			k.retire(ctx, p)
			continue
		}
		k.enter(pb.DaemonState_DAEMON_STATE_STARTING, nil)
		slog.Error("a daemon ended", "name", k.name, "pid", p.pid, "how", p.ending())
		if p.wasKilled() || p.status.ExitStatus() == 0 && p.isReady() {
			continue // Something outside ended it, so the next one starts at once.
		}
		k.backOff(ctx, k.causeOfEnd(p), p.isReady())
	}
}

// watch returns when the process has ended, or should.
func (k *keeper) watch(ctx context.Context, p *process) (planned bool) {
	var steady <-chan time.Time
	for ready := p.ready; ; {
		select {
		case <-ready:
			ready, steady = nil, time.After(steadyAfter)
			slog.Info("a daemon is ready", "name", k.name, "pid", p.pid)
			k.enter(pb.DaemonState_DAEMON_STATE_READY, p)
			k.answer(nil)
		case <-steady:
			k.update(func() { k.failures = 0 })
		case outcome := <-k.requests:
			k.beginRestart(outcome)
			return true
		case <-ctx.Done():
			return true
		case <-p.exited:
			return false
		}
	}
}

// retire ends a process, and returns when the next may start.
func (k *keeper) retire(ctx context.Context, p *process) {
	k.enter(pb.DaemonState_DAEMON_STATE_STOPPING, p)
	if !k.stateless {
		p.stop(k.forced)
		return
	}
	p.signal(syscall.SIGTERM)
	k.retiring.Go(func() {
		select {
		case <-p.exited:
		case <-ctx.Done():
			p.stop(k.forced)
		}
	})
}

// backOff records a failure, and waits the longer the more of them came in a row.
func (k *keeper) backOff(ctx context.Context, cause string, served bool) {
	k.update(func() { k.failures, k.cause, k.flapping = k.failures+1, cause, served })
	if k.failures == 1 {
		return
	}
	k.enter(pb.DaemonState_DAEMON_STATE_BACKOFF, nil)
	pause := min(firstPause<<min(k.failures-2, 16), longestPause)
	slog.Warn("a daemon keeps failing", "name", k.name, "failures", k.failures, "cause", cause, "pause", pause.String())
	if k.failures >= crashLoop {
		k.answer(fault.Unavailable("DAEMON_START_FAILED", "%[1]s cannot start: %[2]s. `bellteam logs %[1]s` has more.", k.name, cause))
	}
	select {
	case <-time.After(pause):
	case outcome := <-k.requests:
		k.beginRestart(outcome)
	case <-ctx.Done():
	}
}

func (k *keeper) causeOfEnd(p *process) string {
	if p.hung.Load() {
		return "it stopped answering"
	}
	if said := k.output.LastError(); said != "" {
		return said
	}
	return p.ending()
}

// beginRestart takes a planned restart, which begins with a clean record: the cause may have been mended.
func (k *keeper) beginRestart(outcome chan error) {
	slog.Info("restarting a daemon", "name", k.name)
	k.waiting = append(k.waiting, outcome)
	k.update(func() { k.failures = 0 })
}

func (k *keeper) answer(err error) {
	for _, outcome := range k.waiting {
		outcome <- err
	}
	k.waiting = nil
}

func (k *keeper) enter(state pb.DaemonState, p *process) {
	k.update(func() { k.state, k.current, k.since = state, p, time.Now() })
}

func (k *keeper) update(change func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change()
}

// restart returns when a new process serves, or cannot.
func (k *keeper) restart(ctx context.Context) error {
	outcome := make(chan error, 1)
	for requests := k.requests; ; requests = nil {
		select {
		case requests <- outcome:
		case err := <-outcome:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (k *keeper) status() *pb.DaemonStatus {
	k.mu.Lock()
	defer k.mu.Unlock()
	status := &pb.DaemonStatus{
		Name:     k.name,
		State:    k.state,
		Restarts: k.restarts,
		Since:    timestamppb.New(k.since),
		Problem:  k.problemLocked(),
	}
	if k.current != nil {
		status.Pid = int32(k.current.pid)
	}
	return status
}

// serving gives the connection to the process that serves, or nil.
func (k *keeper) serving() *grpc.ClientConn {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.state != pb.DaemonState_DAEMON_STATE_READY {
		return nil
	}
	return k.current.conn
}

func (k *keeper) problemLocked() string {
	ready := k.state == pb.DaemonState_DAEMON_STATE_READY
	switch {
	case k.failures >= crashLoop && (!ready || k.flapping):
		return fmt.Sprintf("It has failed %d times in a row: %s", k.failures, k.cause)
	case ready && k.current.damaged.Load():
		return "Its database is damaged. `bellteam doctor` says what to do."
	case ready && k.current.cannotWrite.Load():
		return "It cannot write: the disk is full."
	case !ready && time.Since(k.since) > briefRestart:
		return "It is taking long to start."
	}
	return ""
}
