// Package proctree runs a CLI or a scheduled command so that all its descendants can be found and
// ended.
//
// On Linux a seat is a subreaper, so no descendant can leave its tree. On macOS, and after a seat
// has been killed, descendants are found by a variable that they inherit, which misses an orphan
// that has cleared its environment.
package proctree

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"bellteam/internal/store/layout"
)

// Variable marks a seat and its descendants with the id of their launch.
const Variable = "BELLTEAM_LAUNCH"

// rootVariable names the data folder, since a restored backup has the launch ids of a server that may still run.
const rootVariable = "BELLTEAM_LAUNCH_ROOT"

// Marks gives the variables for the process that holds a launch of the server on root.
func Marks(root layout.Root, launchID string) []string {
	return []string{Variable + "=" + launchID, rootVariable + "=" + string(root)}
}

const (
	// termGrace lets a CLI save its conversation before it is killed.
	termGrace = 1500 * time.Millisecond
	// killPatience gives up on a process that runs as another user or is stuck in the kernel.
	killPatience = 5 * time.Second
	pollInterval = 10 * time.Millisecond
)

// Tree is a running command with its descendants. It collects every child of this process, so there
// can be only one at a time, and nothing else may start children.
type Tree struct {
	launchID string
	pid      int
	status   syscall.WaitStatus
	exited   chan struct{} // closed once status is set
	reaped   chan struct{} // closed once no child is left
}

// Start runs a command whose streams are files or nil. This process must bear the launch's mark.
func Start(cmd *exec.Cmd, launchID string) (*Tree, error) {
	if err := adoptOrphans(); err != nil {
		return nil, fmt.Errorf("become a subreaper: %w", err)
	}
	cmd.Env = slices.Concat(cmd.Env, Marks(layout.Root(os.Getenv(rootVariable)), launchID))
	cmd.SysProcAttr = EndWithParent()
	t := &Tree{launchID: launchID, exited: make(chan struct{}), reaped: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The signal for a parent's death follows the thread that started the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		t.pid = cmd.Process.Pid
		_ = cmd.Process.Release()
		close(started)
		t.reap()
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tree) reap() {
	defer close(t.reaped)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		if pid == t.pid && !isClosed(t.exited) {
			t.status = status
			close(t.exited)
		}
	}
}

// Wait returns when the command itself has ended.
func (t *Tree) Wait() syscall.WaitStatus {
	<-t.exited
	return t.status
}

// End asks the command and its descendants to end, and then makes them.
func (t *Tree) End() {
	end(func() []process { return members(t.launchID) }, func() bool { return isClosed(t.reaped) })
}

// KillStrays kills what has left the command's own tree since the given time, such as a shell
// command that was started with nohup or setsid.
func (t *Tree) KillStrays(since time.Time) {
	all := members(t.launchID)
	strays := withDescendants(all, func(p process) bool {
		orphan := !slices.ContainsFunc(all, func(other process) bool { return other.pid == p.parent })
		return orphan && p.pid != t.pid && !p.started.Before(since)
	})
	signal(strays, syscall.SIGKILL)
}

// KillCommands kills what the command has started since the given time. Processes from before ready
// count as the command itself, so the children of an earlier turn's commands are spared.
func (t *Tree) KillCommands(ready, since time.Time) {
	all := members(t.launchID)
	signal(withDescendants(all, func(p process) bool {
		isOwn := func(parent process) bool { return parent.pid == p.parent && parent.started.Before(ready) }
		return !p.started.Before(since) && slices.ContainsFunc(all, isOwn)
	}), syscall.SIGKILL)
}

// HasWork reports whether a descendant that started after the given time is alive, other than the
// command's own helpers, whose names begin with the prefix.
func (t *Tree) HasWork(since time.Time, helperPrefix string) bool {
	return slices.ContainsFunc(members(t.launchID), func(p process) bool {
		return p.pid != t.pid && p.started.After(since) && !strings.HasPrefix(p.name, helperPrefix)
	})
}

// EndLaunch ends what is left of a launch, for a seat that cannot do so itself.
func EndLaunch(root layout.Root, launchID string) {
	marks := Marks(root, launchID)
	EndMarked(marks[0], marks[1:]...)
}

// FirstMarked gives the oldest process that has a variable, given as NAME=value, or 0.
func FirstMarked(mark string) int {
	marked := slices.DeleteFunc(list(), func(p process) bool { return !p.bears(mark) })
	if len(marked) == 0 {
		return 0
	}
	return slices.MinFunc(marked, func(a, b process) int { return a.started.Compare(b.started) }).pid
}

// EndMarked ends the processes that have all these variables, given as NAME=value, and their descendants.
func EndMarked(mark string, more ...string) {
	marks := append([]string{mark}, more...)
	EndWhere(func(pid int) bool {
		return !slices.ContainsFunc(marks, func(mark string) bool { return !process{pid: pid}.bears(mark) })
	})
}

// EndWhere ends the processes that match, and their descendants.
func EndWhere(matches func(pid int) bool) {
	// A process that does not match is found only while its parent lives, so it has to be remembered.
	var known []process
	end(func() []process {
		known = withDescendants(list(), func(p process) bool { return slices.ContainsFunc(known, p.is) || matches(p.pid) })
		return known
	}, func() bool { return true })
}

func end(find func() []process, reaped func() bool) {
	began := time.Now()
	left := find()
	signal(left, syscall.SIGTERM)
	for len(left) > 0 || !reaped() {
		time.Sleep(pollInterval)
		left = find()
		switch waited := time.Since(began); {
		case waited > termGrace+killPatience:
			slog.Warn("processes would not end", "count", len(left))
			return
		case waited > termGrace:
			signal(left, syscall.SIGKILL)
		}
	}
}

func signal(processes []process, sig syscall.Signal) {
	for _, p := range processes {
		_ = syscall.Kill(p.pid, sig) // It may have ended since it was listed.
	}
}

// members gives the living descendants of this process.
func members(launchID string) []process {
	self := os.Getpid()
	return withDescendants(list(), func(p process) bool {
		return p.parent == self || !keepsOrphans && p.pid != self && p.bears(Variable+"="+launchID)
	})
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
