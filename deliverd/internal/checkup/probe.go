package checkup

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"syscall"
	"time"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

const (
	lastWordsBytes = 300
	// killDelay is how long a CLI has to end after SIGTERM.
	killDelay = 2 * time.Second
)

// A probe runs one CLI's short commands, one after another.
type probe struct {
	path   string
	launch *pb.Launch
	runs   []*run
}

type run struct {
	io.Reader
	io.Writer
	stop   context.CancelFunc
	wait   func() int
	stderr bytes.Buffer
}

func (r *run) Wait() int { return r.wait() }

// host stands in for a seat, for an adapter's calls that start no turn.
func (r *probe) host(ctx context.Context, kind harness.Harness) *harness.Host {
	return &harness.Host{
		Harness: kind, Path: r.path, Launch: r.launch,
		Turns: harness.NewTurns(func(*pb.SeatEvent) {}, true),
		Spawn: func(args ...string) (harness.Process, error) { return r.spawn(ctx, args...) },
		Show:  func(string) {},
	}
}

func (r *probe) spawn(ctx context.Context, args ...string) (harness.Process, error) {
	ctx, stop := context.WithCancel(ctx)
	one := &run{stop: stop}
	cmd := runner.BotOf(r.launch).Command(ctx, r.path, args...)
	cmd.Stderr, cmd.WaitDelay = &one.stderr, killDelay
	runner.StopAsGroup(cmd, syscall.SIGTERM)
	var inErr, outErr error
	one.Writer, inErr = cmd.StdinPipe()
	one.Reader, outErr = cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		stop()
		return nil, err
	}
	one.wait = sync.OnceValue(func() int {
		_ = cmd.Wait() // The status says it all.
		return cmd.ProcessState.ExitCode()
	})
	r.runs = append(r.runs, one)
	return one, nil
}

func (r *probe) endAll() {
	for _, one := range r.runs {
		one.stop()
		one.Wait()
	}
}

// lastWords ends the commands, and gives the end of what the last one wrote to standard error.
func (r *probe) lastWords() string {
	if r.endAll(); len(r.runs) == 0 {
		return ""
	}
	said := strings.TrimSpace(r.runs[len(r.runs)-1].stderr.String())
	return strings.ToValidUTF8(said[max(0, len(said)-lastWordsBytes):], "")
}
