package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"bellteam/internal/daemon"
	"bellteam/internal/runner/proctree"
)

const (
	// tailBytes is how much of a command's output is kept.
	tailBytes = 2000
	// drainPatience is for output that a process outside the tree still holds open.
	drainPatience = time.Second
)

// Mind is the minder's process.
func Mind(ctx context.Context) error {
	file, err := daemon.Inherited(fileRecord)
	if err != nil {
		return err
	}
	lifeline, err := daemon.Inherited(daemon.FileLifeline)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, orphaned := context.WithCancel(ctx)
	defer orphaned()
	go func() {
		daemon.AwaitSupervisorDeath(lifeline)
		orphaned()
	}()

	var order Order
	if err := json.NewDecoder(os.Stdin).Decode(&order); err != nil {
		return err
	}
	write := func(line record) error { return errors.Join(json.NewEncoder(file).Encode(line), file.Sync()) }
	if err := write(record{PID: os.Getpid()}); err != nil {
		return err
	}
	ended := carryOut(ctx, order)
	ended.Ended = true
	return write(ended)
}

func carryOut(ctx context.Context, order Order) (ended record) {
	output, outputEnd, err := os.Pipe()
	var tree *proctree.Tree
	if err == nil {
		cmd := order.Command(context.Background(), "/bin/sh", "-c", "--", order.Script)
		cmd.Stdout, cmd.Stderr = outputEnd, outputEnd
		tree, err = proctree.Start(cmd, os.Getenv(proctree.Variable))
		_ = outputEnd.Close()
	}
	if err != nil {
		return failed(codeFailed, "The command could not be started: %v.", err)
	}
	var last tail
	drained, exited := make(chan struct{}), make(chan syscall.WaitStatus, 1)
	go func() {
		_, _ = io.Copy(&last, output)
		close(drained)
	}()
	go func() { exited <- tree.Wait() }()

	select {
	case status := <-exited:
		if status.Signaled() {
			ended = failed(codeFailed, "The command was ended by signal %d (%[1]v).", status.Signal())
		} else if status.ExitStatus() != 0 {
			ended = failed(codeFailed, "The command ended with exit status %d.", status.ExitStatus())
		}
	case <-time.After(order.Limit):
		ended = failed(codeTimedOut, "The command was ended at its time limit of %.0f s.", order.Limit.Seconds())
	case <-ctx.Done():
		ended = failed(codeInterrupted, "The command was ended because BellTeam stopped.")
	}
	tree.End()
	_ = output.SetReadDeadline(time.Now().Add(drainPatience))
	<-drained
	ended.Output = last.String()
	return ended
}

func failed(code, format string, args ...any) record {
	return record{Code: code, Message: fmt.Sprintf(format, args...)}
}

// A tail keeps the end of what is written to it.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	if excess := len(t.kept) - tailBytes; excess > 0 {
		t.kept, t.cut = t.kept[:copy(t.kept, t.kept[excess:])], true
	}
	return len(data), nil
}

// String begins with a whole character, and with an ellipsis if there was more.
func (t *tail) String() string {
	kept, prefix := t.kept, ""
	if t.cut {
		prefix = "…"
		for skipped := 0; skipped < utf8.UTFMax-1 && !utf8.RuneStart(kept[0]); skipped++ {
			kept = kept[1:]
		}
	}
	return prefix + strings.TrimRight(strings.ToValidUTF8(string(kept), "\uFFFD"), " \t\r\n")
}
