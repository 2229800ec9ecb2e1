package systest

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/expect"
)

// Command returns a subcommand of bellteam, such as Command("logs", "-f"), on this server's root and environment.
func (s *Server) Command(args ...string) *exec.Cmd {
	command := exec.Command(s.Binary, append([]string{args[0], "--root", s.Root}, args[1:]...)...)
	command.Env = s.Env
	return command
}

// An Outcome is how a subcommand ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a subcommand that may fail.
func (s *Server) Try(args ...string) Outcome {
	s.tb.Helper()
	return s.Pipe("", args...)
}

// Pipe is Try, with a text on standard input.
func (s *Server) Pipe(input string, args ...string) Outcome {
	s.tb.Helper()
	var stdout, stderr strings.Builder
	command := s.Command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &stdout, &stderr
	expect.NoError(s.tb, command.Start())
	overdue := time.AfterFunc(patience, func() { _ = command.Process.Kill() })
	_ = command.Wait() // The outcome has the status.
	if !overdue.Stop() {
		s.tb.Fatalf("bellteam %s did not end\n%s%s", strings.Join(args, " "), &stdout, &stderr)
	}
	return Outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Run runs a subcommand that must succeed, and returns what it printed.
func (s *Server) Run(args ...string) string {
	s.tb.Helper()
	outcome := s.Try(args...)
	if outcome.Code != 0 {
		s.tb.Fatalf("bellteam %s: %+v", strings.Join(args, " "), outcome)
	}
	return outcome.Stdout
}

// Status is what `bellteam status` prints.
type Status struct {
	Daemons []Daemon
	Seats   []struct {
		BotID string
		PID   int
	}
	Addresses struct{ Owner, MCP, Guest string }
}

// A Daemon is one row of Status.
type Daemon struct {
	Name, State, Problem string
	PID, Restarts        int
}

// Status runs `bellteam status`.
func (s *Server) Status() Status {
	s.tb.Helper()
	var status Status
	expect.NoError(s.tb, json.Unmarshal([]byte(s.Run("status")), &status))
	return status
}

// Daemon returns the status of the daemon with that name.
func (s *Server) Daemon(name string) Daemon {
	s.tb.Helper()
	for _, daemon := range s.Status().Daemons {
		if daemon.Name == name {
			return daemon
		}
	}
	s.tb.Fatalf("`bellteam status` lists no %s", name)
	return Daemon{}
}

// CommandFails checks that a subcommand prints only an error, which holds each of the words.
func CommandFails(t *testing.T, outcome Outcome, words ...string) {
	t.Helper()
	for _, word := range words {
		if outcome.Code == 0 || outcome.Stdout != "" || !strings.Contains(outcome.Stderr, word) {
			t.Errorf("got %+v, want an error that mentions %q", outcome, word)
		}
	}
}

// Output runs a command in dir, which must succeed, and returns what it printed.
func Output(t *testing.T, dir string, words ...string) string {
	t.Helper()
	command := exec.Command(words[0], words[1:]...)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", words, err, printed)
	}
	return strings.TrimSpace(string(printed))
}
