package aiterm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/driver/drivertest"
	"bellteam/internal/fault"
	"bellteam/internal/systest"
	"bellteam/internal/testenv"
	pb "bellteam/proto/bellteam/v1"
)

func TestDriverKeepsThePromisesOfEveryDriver(t *testing.T) {
	t.Parallel()
	newDriver := newDrivers(t, testenv.Throughline...)
	drivertest.Suite{
		New: func() driver.Driver { return newDriver() }, Harnesses: systest.Harnesses, Terminal: true, Prepare: installThroughline,
	}.Run(t)
}

func TestCheckNamesWhatAnAitermLacks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ trouble, detail, want string }{
		{"version", "0.56.0", ""},
		{"version", "0.70.121", ""},
		{"version", "0.27.8", "its version is 0.27.8, and 0.56.0 is the oldest"},
		{"version", "0.9.0", "its version is 0.9.0"},
		{"without", "pty_send.require_agent", "pty_send has no argument require_agent"},
		{"without", "agent_auth.relogin", "agent_auth has no argument relogin"},
		{"without", "pty_observe", "has no pty_observe"},
	} {
		r := newRig(t, claude)
		r.trouble(c.trouble, c.detail)
		r.driver.Env = r.driver.Env.With("TMPDIR=" + r.tmp())
		version, err := r.driver.Check(systest.Context(t))
		if c.want == "" {
			must(t, err)
			equal(t, "version", version, c.detail)
			continue
		}
		equal(t, "code", fault.From(err).Code, CodeUnusable)
		contains(t, "the check", err.Error(), c.want)
		contains(t, "a launch", r.Refusal(CodeUnusable), c.want, Install)
	}

	broken := t.TempDir()
	must(t, os.WriteFile(filepath.Join(broken, programName), []byte("#!/bin/sh\necho 'node: not found' >&2; exit 127"), 0o700))
	_, err := (&Driver{Env: []string{"PATH=" + broken}}).Check(systest.Context(t))
	contains(t, "the check", err.Error(), "would not start: node: not found")
	contains(t, "a new argument", fits(object{"required": []string{"token"}}, nil).Error(), "needs the new argument token")
}

func TestABlockedLaunchIsClosed(t *testing.T) {
	t.Parallel()
	r := newRig(t, codex)
	for reason, code := range map[string]string{"startup_dialog": driver.CodeLoggedOut, "unrecognized_screen": driver.CodeExited} {
		r.trouble("blocked", reason)
		contains(t, "the fault", r.Refusal(code), "login may have expired")
		equal(t, "a session is left", r.hasSession(), false)
	}
	equal(t, "launches", len(r.calls("agent_launch")), 2)
	left, _ := os.ReadDir(r.driver.Dir)
	equal(t, "ledgers left", len(left), 0)
}

func TestALaunchPassesOnlyWhatAitermTakes(t *testing.T) {
	t.Parallel()
	r := newRig(t, claude)
	r.Launch.Permissions = pb.Permissions_PERMISSIONS_ASK
	r.Refusal(driver.CodeUnsupported)

	r.Launch.Permissions, r.Launch.Effort = pb.Permissions_PERMISSIONS_AUTO, "ultracode"
	r.Launch.Env = append(r.Launch.Env, "GARDEN_KEY=tulip-secret")
	r.Start()
	launched := r.lastCall("agent_launch").Arguments
	equal(t, "arguments", launched, object{
		"harness": "claude-code", "session_name": "bot-1", "cwd": r.Launch.GetDir(), "trust_project": true, "env_vars": []any{"HOME", "CODEX_HOME", "PATH"},
	})
	equal(t, "the effort that a launch refuses", r.lastCall("agent_configure").Arguments["reasoning_effort"], "ultracode")
	shown, err := r.Seat.Screen(t.Context())
	must(t, err)
	equal(t, "the screen without the launch's echo", shown, "")

	contains(t, "the bot's variable", r.Chat("[[sh echo $GARDEN_KEY]]").GetAnswer(), "tulip-secret")
	drivertest.AwaitGone(t, r.lastCall("agent_launch").PID)
	if environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", r.lastCall("pty_send").PID)); err == nil {
		equal(t, "the shared Aiterm has the bot's variable", strings.Contains(string(environment), "tulip-secret"), false)
	}
}

func TestCursorAlwaysGetsAModelWithAnEffort(t *testing.T) {
	t.Parallel()
	r := newRig(t, cursor)
	r.Launch.Env = append(r.Launch.Env, "CURSOR_AGENT_BIN="+filepath.Join(testenv.CLIs(t), "claude"))
	r.Launch.Effort = "low"
	contains(t, "the fault", r.Refusal(driver.CodeExited), "Choose a model")

	r.Launch.Model = "sonnet"
	r.Start()
	must(t, r.Seat.Configure(systest.Context(t), "", "high"))
	equal(t, "arguments", r.lastCall("agent_configure").Arguments, object{"session_id": "bot-1", "model": "sonnet", "reasoning_effort": "high"})
}

func TestALaunchReplacesALeftoverSessionThatItsOldSeatThenLeavesAlone(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude)
	old := r.Launch.GetId()
	r.hold("first")
	r.Leave()
	r.trouble("pasting", "")
	r.Start()
	equal(t, "answer", r.Chat("hello").GetAnswer(), "echo: hello")

	// The old cursor now finds the new launch's turn.
	stale, err := r.newDriver().Adopt(systest.Context(t), "bot-1", old)
	must(t, err)
	defer stale.Release()
	must(t, stale.Follow(systest.Context(t), 0, func(event *pb.SeatEvent) error {
		if event.GetTurnEnded() != nil {
			return fmt.Errorf("the old launch reported %v", event)
		}
		return nil
	}))
	equal(t, "answer", r.Chat("still there?").GetAnswer(), "echo: still there?")
}

func TestALaunchThatWasCutOffIsClosedAndGone(t *testing.T) {
	t.Parallel()
	r := startRig(t, codex)
	r.Leave()
	unfinished := r.Seat.(*seat)
	unfinished.AitermLaunchID = ""
	must(t, unfinished.commit())
	unfinished.Ended = true // Its mark is gone, so the test's clean-up must not look for it.

	if _, err := r.newDriver().Adopt(systest.Context(t), "bot-1", r.Launch.GetId()); !errors.Is(err, driver.ErrGone) {
		t.Errorf("Adopt gave %v, want ErrGone", err)
	}
	equal(t, "a session is left", r.hasSession(), false)
}

func TestOnlyAClaudeCodeKnownToBeAtRestIsNotBusy(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude)
	busy := func() bool {
		busy, err := r.Seat.Busy(systest.Context(t))
		must(t, err)
		return busy
	}
	equal(t, "busy at the first look", busy(), true)
	equal(t, "busy at the second", busy(), false)
	known := r.trouble("counts-unknown", "")
	equal(t, "busy with counts that are null", busy(), true)
	known()

	r.Chat(`[[tool Bash {"run_in_background":true,"command":"` + drivertest.Sleeper("server") + `"}]] [[say Serving.]]`)
	r.PID("server")
	equal(t, "busy after the screen has changed", busy(), true)
	equal(t, "busy with a command in the background", busy(), true)

	other, err := (&seat{ledger: ledger{launched: launched{Harness: codex}}}).Busy(t.Context())
	must(t, err)
	equal(t, "Codex is busy", other, true)
}
