package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"bellteam/internal/daemon"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestAKilledOrFrozenDaemonIsReplacedAndRefusesNoConnection(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mcp := strings.TrimSuffix(s.MCPURL(), "/mcp")
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	for _, name := range daemon.Names {
		// With the supervisor held up, the gap between two processes lasts as long as we like.
		before := s.Daemon(name)
		expect.NoError(t, syscall.Kill(s.PID(), syscall.SIGSTOP), syscall.Kill(before.PID, syscall.SIGKILL))
		systest.Eventually(t, func() error { return systest.Ended(t, systest.Process{PID: before.PID}) })
		answers := make(chan error)
		for _, line := range []string{"GET /api/bots", "GET " + mcp + "/metrics"} {
			request, written := s.Request(line, nil), make(chan struct{})
			trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { close(written) }}
			go func() {
				answers <- systest.DoPlainly(client, request.WithContext(httptrace.WithClientTrace(request.Context(), trace)), http.StatusOK)
			}()
			select {
			case <-written:
			case <-request.Context().Done():
			}
		}
		expect.NoError(t, syscall.Kill(s.PID(), syscall.SIGCONT), <-answers, <-answers)
		if after := s.AwaitReady(name, before.PID); after.Restarts != 1 || after.Problem != "" {
			t.Errorf("after a kill the status is %+v", after)
		}
	}

	frozen := s.SignalDaemon("deliverd", syscall.SIGSTOP)
	s.AwaitReady("deliverd", frozen.PID)
	expect.NoError(t, systest.Ended(t, systest.Process{PID: frozen.PID}))
	s.Get("/api/bots")
	s.Get("/healthz")
}

func TestRestartsUnderLoadFailNoWriteAndApplyNoneTwice(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	var created [2]int
	for i := range created {
		// One client keeps its connection, and the other does not.
		client := &http.Client{Transport: &http.Transport{DisableKeepAlives: i == 0}}
		writers.Go(func() {
			for ; ctx.Err() == nil; created[i]++ {
				profile := fmt.Sprintf(`{"name":"Bot %d-%d","harness":"claude"}`, i, created[i])
				request, _ := http.NewRequest(http.MethodPost, s.URL+"/api/bots", strings.NewReader(profile))
				request.Header.Set("Authorization", "Bearer "+s.Token)
				request.Header.Set("Content-Type", "application/json")
				if err := systest.DoPlainly(client, request, http.StatusCreated); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	defer writers.Wait()
	defer stop()
	for range 3 {
		s.Run("restart", "gateway")
		s.Run("restart", "deliverd")
		s.AwaitReady("deliverd", s.SignalDaemon("deliverd", syscall.SIGKILL).PID)
	}
	stop()
	writers.Wait()
	if got, want := len(s.Get("/api/bots").List("bots")), created[0]+created[1]; got != want || want == 0 {
		t.Errorf("%d requests made %d bots", want, got)
	}
}

func TestAFrontDoorIsReplacedWithoutWaitingForALongRequestOrCuttingIt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	for _, door := range []struct{ name, line, body string }{
		{"gateway", "PATCH " + bot.Path, `{"position":"Editor"}`},
		{"mcpd", "POST " + s.MCPURL(), `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"sendmessage","arguments":{"target":"user","message":"slowly"}}}`},
	} {
		old := systest.Process{PID: s.Daemon(door.name).PID}
		request := s.Request(door.line, door.body, "Expect: 100-continue", "X-Bellteam-Seat: "+bot.ID, "Accept: application/json, text/event-stream")
		body, rest := io.Pipe()
		request.Body, request.GetBody = body, nil
		taken, answered := make(chan struct{}), make(chan error, 1)
		trace := &httptrace.ClientTrace{Got100Continue: func() { close(taken) }}
		go func() {
			answered <- systest.DoPlainly(&http.Client{Transport: &http.Transport{}}, request.WithContext(httptrace.WithClientTrace(request.Context(), trace)), http.StatusOK)
		}()
		select {
		case <-taken:
		case err := <-answered:
			t.Fatalf("%s answered before it had the body: %v", door.name, err)
		}

		s.Run("restart", door.name)
		s.Get("/api/bots")
		s.Metrics()
		if systest.Ended(t, old) == nil {
			t.Errorf("the old %s has left its request", door.name)
		}
		_, err := io.WriteString(rest, door.body)
		expect.NoError(t, err, rest.Close(), <-answered)
		systest.Eventually(t, func() error { return systest.Ended(t, old) })
	}
	s.Get(bot.Path).Is(`{"bot":{"position":"Editor"}}`)
	bot.ChatIs("bot: slowly")
}

func TestAnUpgradeKeepsTheTurnAndItsToolsAlive(t *testing.T) {
	t.Parallel()
	for _, harness := range systest.Harnesses {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			s := systest.New(t)
			program, installed := systest.ReadFile(t, s.Binary), filepath.Join(t.TempDir(), "bellteam")
			install := func(content string) {
				// A file that this process had open for writing while it forked could not be run yet.
				syscall.ForkLock.RLock()
				defer syscall.ForkLock.RUnlock()
				expect.NoError(t, os.WriteFile(installed+".new", []byte(content), 0o700), os.Rename(installed+".new", installed))
			}
			expect.NoError(t, os.Symlink(s.Binary, installed))
			original := s.Binary
			s.Binary, s.Flags = installed, []string{"--permissions", "auto"}
			s.Start()
			s.Binary = original
			bot := s.CreateBot("Mio", harness)
			bot.Send(`[[hold upgrade]] [[tool update_self {"role":"upgraded"}]] [[hold kill]] [[tool update_self {"position":"Survivor"}]] [[say done]]`)
			s.AwaitHold("upgrade")
			seat := bot.SeatPID()

			install(program[:len(program)/100])
			if outcome := s.Try("restart", "--all"); outcome.Code == 0 || !strings.Contains(outcome.Stderr, "BINARY_INVALID") || s.Daemon("deliverd").Restarts != 0 {
				t.Errorf("a restart from a binary that is cut off gave %+v", outcome)
			}
			install(program)
			s.Run("restart", "--all")
			expect.Mentions(t, s.Try("doctor").Stdout, "is older than the binary")
			for _, d := range s.Status().Daemons {
				if running, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", d.PID)); d.Restarts != 1 || runtime.GOOS == "linux" && running != installed {
					t.Errorf("%+v runs %s, want one restart and %s", d, running, installed)
				}
			}

			s.Model.Release("upgrade")
			s.AwaitHold("kill")
			for _, name := range []string{"mcpd", "deliverd"} {
				s.AwaitReady(name, s.SignalDaemon(name, syscall.SIGKILL).PID)
			}
			s.Model.Release("kill")
			bot.ChatIs("owner: *", "bot: done")
			s.Get(bot.Path).Is(`{"bot":{"role":"upgraded", "position":"Survivor"}}`)
			if bot.SeatPID() != seat {
				t.Error("the bot's seat was replaced")
			}
		})
	}
}

func TestADaemonThatCannotStartBacksOffAndFailsOnlyItsOwnRoutes(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.CreateBot("Mio", "claude")
	s.Run("restart", "deliverd")
	database := filepath.Join(s.Root, "state", "deliverd.db")
	move := func(from, to string) {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			expect.NoError(t, os.Rename(from+suffix, to+suffix))
		}
	}
	move(database, database+".kept")
	systest.WriteFile(t, database, strings.Repeat("This is no database. ", 500))
	s.SignalDaemon("deliverd", syscall.SIGKILL)

	systest.Eventually(t, func() error {
		if d := s.Daemon("deliverd"); d.State != "backoff" || d.PID != 0 || !strings.Contains(d.Problem, "not a database") {
			return fmt.Errorf("the status is %+v", d)
		}
		return nil
	})
	s.Do("GET /healthz", nil).Refuses(503, "DAEMON_UNHEALTHY", "deliverd", "not a database")
	s.Do("GET /readyz", nil).Refuses(503, "DAEMON_NOT_READY", "deliverd")
	s.Do("GET /api/bots", nil).Refuses(503, "DAEMON_UNAVAILABLE", "deliverd")
	s.Get("/api/system").Is(`{"seats":[]}`)
	if d := s.Daemon("deliverd"); d.Restarts > 15 {
		t.Errorf("there is no back-off: %+v", d)
	}
	if metrics := s.Metrics(); metrics[`bellteam_up{daemon="deliverd"}`] != 0 || metrics[`bellteam_up{daemon="gateway"}`] != 1 {
		t.Errorf("the metrics are %v", metrics)
	}
	if outcome := s.Try("restart", "deliverd"); outcome.Code == 0 || !strings.Contains(outcome.Stderr, "not a database") {
		t.Errorf("a restart gave %+v", outcome)
	}

	move(database+".kept", database)
	s.Run("restart", "deliverd")
	s.Get("/healthz")
	s.Get("/api/bots").Is(`{"bots":[{"name":"Mio"}]}`)
}

func TestDaemonsWorkWithNoRoomForTheirLogs(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	t.Parallel()
	s := systest.New(t)
	expect.NoError(t, os.Mkdir(filepath.Join(s.Root, "logs"), 0o700))
	for _, name := range append([]string{daemon.Supervisor}, daemon.Names...) {
		log := filepath.Join(s.Root, "logs", name+".log")
		expect.NoError(t, os.Symlink("/dev/full", log))
		defer os.Remove(log) // A failing test would read it for ever.
	}
	s.Start()
	// Enough lines to fill a pipe that nobody empties.
	for range 600 {
		s.Do("GET /api/bots/nobody", nil).Has(http.StatusNotFound)
	}
	for _, d := range s.Status().Daemons {
		if d.Restarts != 0 || d.State != "ready" {
			t.Errorf("the status is %+v", d)
		}
	}
}
