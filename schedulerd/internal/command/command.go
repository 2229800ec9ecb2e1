// Package command runs a scheduled shell command at most once, and leaves no process of it behind.
//
// Each command has a minder: a small process that holds its time limit, its output and its whole tree,
// and outlives a restart of schedulerd. The minder keeps the run's record locked. It writes its pid
// there before it starts the command, and the outcome after.
package command

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/runner/proctree"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	"bellteam/schedulerd/internal/schedule"
)

const (
	fileRecord = "record"
	// lockPoll is how soon the end of a minder that an earlier process started is noticed.
	lockPoll = 50 * time.Millisecond

	codeFailed      = "SCHEDULE_COMMAND_FAILED"
	codeTimedOut    = "SCHEDULE_COMMAND_TIMED_OUT"
	codeInterrupted = "SCHEDULE_COMMAND_INTERRUPTED"
)

// An Order is what a minder is to do. It reads it from its standard input.
type Order struct {
	Command string
	Dir     string
	Env     []string
	Limit   time.Duration
}

// A record is the sum of the JSON lines in a run's file.
type record struct {
	PID   int  `json:",omitempty"`
	Ended bool `json:",omitempty"`
	// Code and Message are empty for a success.
	Code    string `json:",omitempty"`
	Message string `json:",omitempty"`
	Output  string `json:",omitempty"`
}

// A Runner starts minders.
type Runner struct {
	root     layout.Root
	program  string
	lifeline *os.File
}

// NewRunner is for a process that the supervisor has started.
func NewRunner(root layout.Root) (*Runner, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	lifeline, err := daemon.Inherited(daemon.FileLifeline)
	if err != nil {
		return nil, err
	}
	return &Runner{root, program, lifeline}, os.MkdirAll(root.Path("state", "commands"), 0o700)
}

func (r *Runner) path(runID string) string { return r.root.Path("state", "commands", runID) }

// Run returns when a run's command has ended, with the end of its output. It calls prepare and starts
// the command only if no process has done so before. If the run is called off the command is
// ended; if ctx ends otherwise it goes on.
func (r *Runner) Run(ctx context.Context, runID string, prepare func() (Order, error)) (string, error) {
	var exited <-chan struct{}
	for {
		file, seen, err := r.await(ctx, runID, exited)
		if err != nil {
			return "", err
		}
		if seen.PID != 0 || exited != nil {
			_ = file.Close()
			return seen.outcome(r.root, runID)
		}
		order, err := prepare()
		if err == nil {
			exited, err = r.start(runID, order, file)
		}
		if _ = file.Close(); err != nil {
			return "", err
		}
	}
}

// Forget removes a run's record, once its outcome is stored.
func (r *Runner) Forget(runID string) { _ = os.Remove(r.path(runID)) }

// await gives the run's record, locked, once no minder has it.
func (r *Runner) await(ctx context.Context, runID string, exited <-chan struct{}) (*os.File, record, error) {
	file, err := os.OpenFile(r.path(runID), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, record{}, err
	}
	for stopping, ending := ctx.Done(), false; ; {
		if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return file, readRecord(file), nil
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, record{}, errors.Join(err, file.Close())
		}
		// The lock shows that the pid is still the minder's.
		if pid := readRecord(file).PID; ending && pid > 0 {
			_ = syscall.Kill(pid, syscall.SIGTERM)
		}
		var poll <-chan time.Time
		if exited == nil || ending {
			poll = time.After(lockPoll)
		}
		select {
		case <-poll:
		case <-exited:
			exited = nil
		case <-stopping:
			if !schedule.IsCalledOff(ctx) {
				return nil, record{}, errors.Join(ctx.Err(), file.Close())
			}
			stopping, ending = nil, true
		}
	}
}

func readRecord(file *os.File) (seen record) {
	for lines := json.NewDecoder(io.NewSectionReader(file, 0, 1<<20)); ; {
		if lines.Decode(&seen) != nil {
			return seen
		}
	}
}

func (seen record) outcome(root layout.Root, runID string) (string, error) {
	switch {
	case !seen.Ended:
		proctree.EndLaunch(root, runID)
		return "", fault.Upstream(codeInterrupted, "The command was cut off, as by a crash or a power cut. It was not started again.")
	case seen.Code != "":
		return seen.Output, fault.Upstream(seen.Code, "%s", seen.Message)
	}
	return seen.Output, nil
}

// start passes the locked record to a new minder. The channel is closed when that has exited.
func (r *Runner) start(runID string, order Order, file *os.File) (<-chan struct{}, error) {
	if err := userfile.SyncDir(filepath.Dir(file.Name())); err != nil {
		return nil, err
	}
	cmd := exec.Command(r.program, "minder")
	cmd.Env = append(proctree.Marks(r.root, runID), "GOMAXPROCS=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	daemon.Bequeath(cmd, map[string]*os.File{fileRecord: file, daemon.FileLifeline: r.lifeline})
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// A minder that gets only half an order starts nothing, and its record says so.
	_ = json.NewEncoder(input).Encode(order)
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // The record has the outcome.
		close(exited)
	}()
	return exited, nil
}
