package supervisor

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"bellteam/internal/wait"
)

// sweepTimeout bounds the wait for a process that not even SIGKILL ends, as on a dead network mount.
const sweepTimeout = 5 * time.Second

// The reaper is the one place that waits for processes: the daemons, and every orphan that comes to
// us as subreaper or as PID 1. It would take the status from under exec.Cmd.Wait, so everything that
// the supervisor runs goes through start.
type reaper struct {
	// mu is held from a fork until the child is listed, and from a wait until it is unlisted. So a
	// listed pid has not been reused.
	mu       sync.Mutex
	children map[int]*child
}

// A child is a process that the reaper started.
type child struct {
	pid    int
	reaper *reaper
	// frozen gets a value when the process is stopped by a signal.
	frozen chan struct{}
	// exited is closed once status is set.
	exited chan struct{}
	status syscall.WaitStatus
}

func startReaper() *reaper {
	if err := adoptOrphans(); err != nil {
		slog.Warn("orphans will go to init", "error", err)
	}
	r := &reaper{children: map[int]*child{}}
	changes := make(chan os.Signal, 1)
	signal.Notify(changes, syscall.SIGCHLD)
	go func() {
		for range changes {
			r.reap()
		}
	}()
	return r
}

// start runs a command, whose input and outputs must be files or nil.
func (r *reaper) start(cmd *exec.Cmd) (*child, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	cmd.SysProcAttr = childAttributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &child{pid: cmd.Process.Pid, reaper: r, frozen: make(chan struct{}, 1), exited: make(chan struct{})}
	r.children[c.pid] = c
	return c, cmd.Process.Release()
}

func (r *reaper) reap() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
		c, ours := r.children[pid]
		switch {
		case pid <= 0:
			return
		case !ours:
		case status.Exited() || status.Signaled():
			delete(r.children, pid)
			c.status = status
			close(c.exited)
		default:
			wait.Nudge(c.frozen)
		}
	}
}

// sweep kills whatever is left below us. Each round orphans the next generation, which comes to us.
func (r *reaper) sweep() {
	for deadline := time.Now().Add(sweepTimeout); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		r.mu.Lock()
		left := ownChildren()
		for _, pid := range left {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		r.mu.Unlock()
		if len(left) == 0 {
			return
		}
	}
	slog.Warn("some processes did not end", "pids", ownChildren())
}

// signal does nothing once the child has exited.
func (c *child) signal(signal syscall.Signal) {
	c.reaper.mu.Lock()
	defer c.reaper.mu.Unlock()
	if c.reaper.children[c.pid] == c {
		_ = syscall.Kill(c.pid, signal)
	}
}

// ending says how a child that has exited did so.
func (c *child) ending() string {
	if c.status.Signaled() {
		return fmt.Sprintf("signal: %s", c.status.Signal())
	}
	return fmt.Sprintf("exit status %d", c.status.ExitStatus())
}
