package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/runner"
)

const (
	maxFrame = 16 << 20
	// keptBytes is how much of what a server prints is kept, and shownBytes how much of that explains a failure.
	keptBytes, shownBytes = 64 << 10, 600
	// exitWait is how long a broken pipe waits to be explained by the process's end.
	exitWait = 2 * time.Second
)

// A process is a server's running command.
type process struct {
	transport mcp.Transport
	printed   tail
	exited    chan struct{}
	status    string // It is set before exited is closed.
}

// start runs a server's command as the bot's code, until life ends.
func start(life context.Context, bots runner.Runner, botID string, t target) (*process, error) {
	asBot, err := bots.ForServer(life, botID)
	if err != nil {
		return nil, err
	}
	for name, value := range t.GetEnv() {
		asBot.Env = append(asBot.Env, name+"="+value)
	}
	program := t.GetCommand()
	if !strings.Contains(program, "/") {
		if program = asBot.Env.Find(program); program == "" {
			return nil, trouble(fmt.Sprintf("could not be started: %s is not on the bot's PATH", t.GetCommand()))
		}
	}
	p := &process{exited: make(chan struct{})}
	cmd := asBot.Command(life, program, t.GetArgs()...)
	runner.StopAsGroup(cmd, syscall.SIGTERM)
	output, toOutput := io.Pipe()
	cmd.Stdout, cmd.Stderr = toOutput, &p.printed
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, trouble("could not be started: " + err.Error())
	}
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxFrame)
	p.transport = &mcp.IOTransport{Reader: &frames{Closer: output, lines: lines, other: &p.printed}, Writer: input}
	context.AfterFunc(life, func() { _ = output.Close() }) // Output that nobody reads would keep Wait waiting.
	go func() {
		_ = cmd.Wait()                                      // The state says more.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It may have left no children.
		p.status = cmd.ProcessState.String()
		close(p.exited)
		_ = toOutput.Close()
	}()
	return p, nil
}

// awaitExit gives nil for a process that goes on running.
func (p *process) awaitExit() error {
	select {
	case <-p.exited:
		return trouble("has ended (" + p.status + ")")
	case <-time.After(exitWait):
		return nil
	}
}

// frames reads a server's output without the lines that are not JSON, such as a greeting. The SDK would give up at one.
type frames struct {
	io.Closer
	lines *bufio.Scanner
	other io.Writer
	rest  []byte
}

func (f *frames) Read(into []byte) (int, error) {
	for len(f.rest) == 0 {
		if !f.lines.Scan() {
			return 0, cmp.Or(f.lines.Err(), io.EOF)
		}
		line := append(bytes.Clone(f.lines.Bytes()), '\n')
		if bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
			f.rest = line
		} else {
			_, _ = f.other.Write(line)
		}
	}
	n := copy(into, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(len(t.kept)-keptBytes, 0):]
	return len(data), nil
}

// lastLines masks before it cuts, so that no half of a secret is left.
func (t *tail) lastLines(mask func(string) string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	printed := strings.TrimSpace(mask(string(t.kept)))
	return printed[max(len(printed)-shownBytes, 0):]
}
