// Package logs keeps each process's log, as JSON lines in logs/NAME.log, and reads it back.
package logs

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"bellteam/internal/daemon"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
)

const (
	fileMiB  = 10
	oldFiles = 3
	// longestLine is where a line is broken, so that a runaway one costs no more memory than this.
	longestLine = 64 << 10
	// quietWait is how long a pipe may take to pass on what a process wrote before it ended.
	quietWait = 50 * time.Millisecond
)

// Seats is the log that all seats share. They write it themselves, as they outlive deliverd.
const Seats = "seats"

var Names = slices.Concat([]string{daemon.Supervisor}, daemon.Names, []string{Seats})

// CheckName fails with DAEMON_NOT_FOUND unless the name is in Names.
func CheckName(name string) error {
	if !slices.Contains(Names, name) {
		return fault.NotFound("DAEMON_NOT_FOUND", "There is no log named %.40q. The logs are %s.", name, strings.Join(Names, ", "))
	}
	return nil
}

// NewFile writes a process's log, and rotates it.
func NewFile(root layout.Root, name string) io.WriteCloser {
	return &lumberjack.Logger{Filename: root.Log(name), MaxSize: fileMiB, MaxBackups: oldFiles}
}

// A Pipe takes what a daemon and its children print to its log. Lines that the disk has no room for
// are dropped, so the writers never notice.
type Pipe struct {
	// Input is the end to write to.
	Input *os.File

	closed chan struct{}

	mu        sync.Mutex
	lastError string
}

// NewPipe opens the pipe to a daemon's log.
func NewPipe(root layout.Root, name string) (*Pipe, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &Pipe{Input: input, closed: make(chan struct{})}
	go func() {
		defer close(p.closed)
		defer output.Close()
		file := NewFile(root, name)
		defer file.Close()
		p.copy(file, output, daemon.NewLogger(file, name))
	}()
	return p, nil
}

// copy passes records on as they are, and makes a record of any other line, such as a panic's.
func (p *Pipe) copy(file io.Writer, output io.Reader, logger *slog.Logger) {
	lines := bufio.NewScanner(output)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if len(data) >= longestLine && !bytes.Contains(data, []byte("\n")) {
			return len(data), data, nil
		}
		return bufio.ScanLines(data, atEOF)
	})
	lines.Buffer(nil, 2*longestLine)
	for lines.Scan() {
		line := lines.Bytes()
		var record struct {
			Level, Msg string
			Error      any
		}
		switch {
		case len(line) == 0:
		case json.Unmarshal(line, &record) == nil && record.Level != "":
			_, _ = file.Write(append(slices.Clip(line), '\n'))
			if cause, ok := record.Error.(string); ok && record.Msg == daemon.FatalMessage {
				p.remember(cause)
			}
		default:
			logger.Warn("output", "text", string(line))
			if bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: ")) {
				p.remember(string(line))
			}
		}
	}
}

func (p *Pipe) remember(cause string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastError = strings.ToValidUTF8(cause, "\uFFFD") // It travels in a proto string.
}

// Forget clears LastError.
func (p *Pipe) Forget() { p.remember("") }

// LastError is what a daemon that has just ended gave as the cause, if anything.
func (p *Pipe) LastError() string {
	time.Sleep(quietWait)
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastError
}

// Close writes out what is left, unless a stray process keeps the pipe open.
func (p *Pipe) Close() error {
	err := p.Input.Close()
	select {
	case <-p.closed:
	case <-time.After(time.Second):
	}
	return err
}
