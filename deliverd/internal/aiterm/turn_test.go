package aiterm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/driver/drivertest"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

func TestInterimWordsComeDuringTheTurnAndOnceAcrossARestart(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude)
	expect.Equal(t, "interim words", r.Chat("[[say Earlier.]] [[sh true]] [[say Done.]]").Interim, []string{"Earlier."})

	r.Send("[[say One.]] [[sh true]] [[hold middle]] [[say Two.]] [[sh true]] [[say Three.]]")
	r.Next()
	expect.Equal(t, "the words before the turn's end", r.Next().GetInterimWords(), "One.")
	r.Leave()
	r.Model.Release("middle")
	r.adopt()
	turn := r.Turn()
	expect.Equal(t, "interim words", turn.Interim, []string{"Two."})
	expect.Equal(t, "answer", turn.GetAnswer(), "Three.")
}

func TestEveryOutcomeOfAWaiter(t *testing.T) {
	t.Parallel()
	r := startRig(t, codex)
	ours := r.Seat.(*seat).AitermLaunchID
	for i, c := range []struct{ line, code, words string }{
		{line: `{"outcome":"timeout","launch_id":"OURS"}`},
		{line: `{"outcome":"closed","launch_id":"OURS"}`},
		{line: `{"outcome":"error","error":"of another launch","launch_id":"0123"}`},
		{line: `{"ok":false,"code":"AITERM_WAIT_FAILED","message":"EMFILE"}`},
		{line: `Segmentation fault`},
		{`{"outcome":"error","error":"API Error: 529 Overloaded","launch_id":"OURS"}`, driver.CodeTurnError, "529 Overloaded"},
		{`{"outcome":"error","error":"OAuth token has expired. Please run /login","launch_id":"OURS"}`, driver.CodeLoggedOut, "has expired"},
		{`{"outcome":"rate_limited","rate_limit":"Resets at 3pm","launch_id":"OURS"}`, driver.CodeRateLimited, "Resets at 3pm"},
		{`{"ok":false,"code":"AGENT_RATE_LIMITED","vendor":"grok","rate_limit":"Weekly limit","message":"x"}`, driver.CodeRateLimited, "Weekly limit"},
	} {
		text := fmt.Sprint("number ", i)
		r.trouble("waiter", strings.Replace(c.line, "OURS", ours, 1))
		turn := r.Chat(text)
		expect.Equal(t, "the failure after "+c.line, turn.GetFailure().GetCode(), c.code)
		expect.Contains(t, "the failure", turn.GetFailure().GetMessage(), c.words)
		expect.Equal(t, "that it is a usage limit", turn.GetUsageLimit() != nil, c.code == driver.CodeRateLimited)
		if c.code == "" {
			expect.Equal(t, "answer", turn.GetAnswer(), "echo: "+text)
		}
		r.awaitScreen("echo: " + text)
	}

	first := r.hold("busy")
	r.trouble("dropped", "")
	dropped, _ := r.Send("lost")
	r.Model.Release("busy")
	expect.Equal(t, "the first turn", r.Turn().GetDeliveryIds(), []string{first})
	turn := r.Turn()
	expect.Equal(t, "deliveries", turn.GetDeliveryIds(), []string{dropped})
	expect.Contains(t, "the failure", turn.GetFailure().GetMessage(), "dropped it")
}

func TestAClaudeErrorThatNoWaiterSawStillFailsItsOwnTurn(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude)
	fails := func(id string) {
		t.Helper()
		r.adopt()
		turn := r.Turn()
		expect.Equal(t, "deliveries", turn.GetDeliveryIds(), []string{id})
		expect.Contains(t, "the failure", turn.GetFailure().GetMessage(), "API Error")
	}
	r.Chat("[[sh echo $PPID >cli]]")
	r.Leave()
	id := r.sendUnwatched("[[error 500]] first")
	r.awaitScreen("first\nAPI Error")
	fails(id)

	// The next dispatch gets the same cursor.
	r.Leave()
	id = r.sendUnwatched("[[error 500]] second")
	r.awaitScreen("second\nAPI Error")
	r.sendUnwatched("[[say Better.]]")
	fails(id)
	expect.Equal(t, "the next answer", r.Turn().GetAnswer(), "Better.")

	// And a steer that runs after the failure writes the completion that the failed turn's waiter looks for.
	r.Leave()
	expect.NoError(t, syscall.Kill(r.PID("cli"), syscall.SIGSTOP))
	id = r.sendUnwatched("[[error 500]] third")
	r.trouble("late", "")
	r.sendUnwatched("[[say Steered.]]")
	expect.NoError(t, syscall.Kill(r.PID("cli"), syscall.SIGCONT))
	r.awaitScreen("\nSteered.")
	fails(id)
	expect.Equal(t, "the steer's answer", r.Turn().GetAnswer(), "Steered.")
}

func TestAnAnswerIsReadBeforeTheNextDispatchHidesIt(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude)
	r.hold("first")
	r.Leave()
	r.Model.Release("first")
	r.awaitScreen("\nfirst done")
	r.sendUnwatched("second")
	r.adopt()
	expect.Equal(t, "answers", []string{r.Turn().GetAnswer(), r.Turn().GetAnswer()}, []string{"first done", "echo: second"})
}

func TestAnAnswerThatALaterTurnHasReplacedIsNeverMixedUp(t *testing.T) {
	t.Parallel()
	for want, programs := range map[string][]string{"first done": testenv.Throughline, unreadable: nil} {
		r := startRig(t, claude, programs...)
		first := r.hold("first")
		second, _ := r.Send("second")
		r.Leave()
		r.Model.Release("first")
		r.awaitScreen("echo: second")
		r.adopt()
		one, two := r.Turn(), r.Turn()
		expect.Equal(t, "deliveries", [][]string{one.GetDeliveryIds(), two.GetDeliveryIds()}, [][]string{{first}, {second}})
		expect.Equal(t, "answers", []string{one.GetAnswer(), two.GetAnswer()}, []string{want, "echo: second"})
	}
}

func TestTheDeathOfACLIOrOfTmuxEndsTheWaitThatWouldNot(t *testing.T) {
	t.Parallel()
	for reason, victim := range map[string]func(*rig) int{
		"harness_exited":  func(r *rig) int { return r.PID("cli") },
		"session_missing": func(r *rig) int { return r.Seat.PID() },
	} {
		r := startRig(t, claude)
		r.Send("[[sh echo $PPID >cli; " + drivertest.Sleeper("sleeper") + "]]")
		sleeper := r.PID("sleeper")
		expect.NoError(t, syscall.Kill(victim(r), syscall.SIGKILL))
		expect.Contains(t, "the reason", r.exits(), reason)
		drivertest.AwaitGone(t, sleeper)
	}
}

func TestATurnOutlivesAitermAndALostStateEndsTheSeat(t *testing.T) {
	t.Parallel()
	r := startRig(t, codex)
	r.hold("away")
	expect.NoError(t, syscall.Kill(r.lastCall("pty_send").PID, syscall.SIGKILL))
	r.Model.Release("away")
	expect.Equal(t, "answer", r.Turn().GetAnswer(), "away done")

	r.hold("lost")
	r.Leave()
	expect.NoError(t, os.RemoveAll(r.tmp(fmt.Sprint("aiterm-mcp-", os.Getuid()))))
	r.adopt()
	expect.Contains(t, "the reason", r.exits(), "no longer known")
	expect.Equal(t, "a session is left", r.hasSession(), false)
}

func TestASeatThatAitermHasPutToSleepIsClosedAndNotWoken(t *testing.T) {
	t.Parallel()
	r := startRig(t, codex)
	r.trouble("asleep", "")
	r.refused(message("hello"), driver.CodeSeatClosed)
	expect.Equal(t, "sends", r.sends("hello"), 0)
	expect.Contains(t, "the reason", r.exits(), "idle_timeout")
	expect.Equal(t, "a session is left", r.hasSession(), false)
}

// wakeLater has Claude Code begin a turn by itself once the named file is there.
func wakeLater(name string) string {
	return `[[tool Bash {"run_in_background":true,"description":"` + name + `","command":"until test -e ` + name + `; do sleep 0.05; done"}]]`
}

func TestTurnsThatBeganByThemselvesAreShownOnceAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude, testenv.Throughline...)
	names := []string{"job-a", "job-b", "job-c", "job-d", "job-e"}
	for _, name := range names {
		r.Chat(wakeLater(name) + " [[say Started.]]")
	}
	woken := func(name string) {
		turn := r.Turn()
		expect.Equal(t, "deliveries", turn.GetDeliveryIds(), nil)
		expect.Contains(t, "the answer", turn.GetAnswer(), name)
	}
	r.trouble("record", "projection_pending")
	r.Write(names[0], "")
	woken(names[0])

	// More than a page of them, while nobody reads.
	r.Leave()
	for _, name := range names[1:] {
		r.Write(name, "")
		r.awaitScreen(`command "` + name)
	}
	r.adopt()
	for _, name := range names[1:] {
		woken(name)
	}

	r.trouble("record", "resync_required")
	r.Chat("hello")
	systest.Eventually(t, func() error {
		if left, _ := filepath.Glob(r.tmp("aiterm-troubles", "record")); left != nil {
			return fmt.Errorf("the record has not been read")
		}
		return nil
	})
	r.Chat(wakeLater("job-f") + " [[say Started.]]")
	r.Write("job-f", "")
	woken("job-f")
}

func TestAMessageSentDuringATurnThatBeganByItselfKeepsItsAnswer(t *testing.T) {
	t.Parallel()
	r := startRig(t, claude, testenv.Throughline...)
	r.Chat(`[[tool Bash {"run_in_background":true,"description":"\u005b\u005bhold own]] \u005b\u005bsay My own work.]]","command":"until test -e go; do sleep 0.05; done"}]] [[say Started.]]`)
	r.Write("go", "")
	expect.NoError(t, r.Model.AwaitHold(systest.Context(t), "own"))
	r.Send("[[hold asked]] [[say Your answer.]]")
	r.Model.Release("own")
	first := r.Turn().GetAnswer()
	r.Model.Release("asked")
	expect.Equal(t, "answers", []string{first, r.Turn().GetAnswer()}, []string{"My own work.", "Your answer."})
	expect.Equal(t, "the next answer", r.Chat("hello").GetAnswer(), "echo: hello")
}
