package systest

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
)

// A Process is one row of ps. A zombie's state starts with Z.
type Process struct {
	PID, Parent    int
	State, Command string
}

// Processes lists the machine's processes.
func Processes(tb testing.TB) (all []Process) {
	tb.Helper()
	output, err := exec.Command("ps", "-A", "-o", "pid=,ppid=,stat=,args=").Output()
	expect.NoError(tb, err)
	for line := range strings.Lines(string(output)) {
		var p Process
		if _, err := fmt.Sscan(line, &p.PID, &p.Parent, &p.State); err == nil {
			p.Command = strings.Join(strings.Fields(line)[3:], " ")
			all = append(all, p)
		}
	}
	return all
}

// Descendants lists everything below the supervisor.
func (s *Server) Descendants() []Process {
	s.tb.Helper()
	all, found := Processes(s.tb), []Process{{PID: s.PID()}}
	for i := 0; i < len(found); i++ {
		for _, p := range all {
			if p.Parent == found[i].PID {
				found = append(found, p)
			}
		}
	}
	return found[1:]
}

// AwaitDescendant returns the process below the supervisor that has this command line, once there is one.
func (s *Server) AwaitDescendant(command string) (found Process) {
	s.tb.Helper()
	Eventually(s.tb, func() error {
		all := s.Descendants()
		if i := slices.IndexFunc(all, func(p Process) bool { return p.Command == command }); i >= 0 {
			found = all[i]
			return nil
		}
		return fmt.Errorf("no %q among %+v", command, all)
	})
	return found
}

// Ended fails if any of the processes still runs. Collecting an orphan's zombie is init's business.
func Ended(tb testing.TB, processes ...Process) error {
	tb.Helper()
	for _, p := range Processes(tb) {
		if !strings.HasPrefix(p.State, "Z") && slices.ContainsFunc(processes, func(old Process) bool { return old.PID == p.PID }) {
			return fmt.Errorf("%+v still runs", p)
		}
	}
	return nil
}

// SignalDaemon signals a daemon's process, and returns its status from before.
func (s *Server) SignalDaemon(name string, signal syscall.Signal) Daemon {
	s.tb.Helper()
	before := s.AwaitReady(name, 0)
	expect.NoError(s.tb, syscall.Kill(before.PID, signal))
	return before
}

// AwaitReady waits until a daemon serves, in another process than the one given.
func (s *Server) AwaitReady(name string, notPID int) (daemon Daemon) {
	s.tb.Helper()
	Eventually(s.tb, func() error {
		if daemon = s.Daemon(name); daemon.State != "ready" || daemon.PID == notPID {
			return fmt.Errorf("the status is %+v", daemon)
		}
		return nil
	})
	return daemon
}

// Metrics scrapes the server, and gives each value by its name and labels as they are written.
func (s *Server) Metrics() map[string]float64 {
	s.tb.Helper()
	text := s.Do("GET "+strings.TrimSuffix(s.MCPURL(), "/mcp")+"/metrics", nil).Has(200).Raw
	values := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		var series string
		var value float64
		if !strings.HasPrefix(line, "#") {
			_, err := fmt.Sscanln(line, &series, &value)
			expect.NoError(s.tb, err)
			values[series] = value
		}
	}
	return values
}

// BeginGracefulStop sends SIGTERM to a server whose grace is an hour, and returns once it waits for its bots.
func (s *Server) BeginGracefulStop() {
	s.tb.Helper()
	expect.NoError(s.tb, syscall.Kill(s.PID(), syscall.SIGTERM))
	s.AwaitOutput("Waiting up to 1h0m0s")
}
