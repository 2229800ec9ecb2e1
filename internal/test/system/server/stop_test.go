package server_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// stubbornChild leaves a process that has a session of its own and ignores SIGTERM.
const stubbornChild = `setsid sh -c 'trap "" TERM; exec sleep 987' >/dev/null 2>&1 </dev/null &`

func needsLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs setsid and a subreaper")
	}
	t.Parallel()
}

func TestAStopLetsTheTurnFinishAndLeavesNoProcess(t *testing.T) {
	needsLinux(t)
	s := systest.Start(t, "--permissions", "auto", "--grace", "1h")
	bot := s.CreateBot("Mio", "claude")
	bot.Send("[[sh " + stubbornChild + " ]] [[hold stop]] [[say done]]")
	s.AwaitHold("stop")
	s.AwaitDescendant("sleep 987")
	s.BeginGracefulStop()
	systest.Eventually(t, func() error {
		if refused := bot.Post(systest.Object{"message": "[[say done]]"}); refused.Status != http.StatusServiceUnavailable {
			return fmt.Errorf("a send during the stop answered %d", refused.Status)
		}
		return nil
	})
	everything := s.Descendants()

	s.Model.Release("stop")
	if state := s.Wait(); !state.Success() {
		t.Errorf("`bellteam up` ended with %v", state)
	}
	expect.NoError(t, systest.Ended(t, everything...))
	s.Start()
	if chat := bot.Chat(); !strings.HasPrefix(chat[0], "owner: ") || !slices.Contains(chat, "bot: done") {
		t.Errorf("the chat is %q, want the turn finished", chat)
	}
}

func TestAStopDoesNotWaitForATurnThatComesToACard(t *testing.T) {
	needsLinux(t)
	s := systest.Start(t, "--grace", "1h")
	bot, other := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	bot.Send(`[[hold stop]] [[tool delete_bot {"botId":"` + other.ID + `"}]]`)
	s.AwaitHold("stop")
	s.BeginGracefulStop()

	s.Model.Release("stop")

	if state := s.Wait(); !state.Success() {
		t.Errorf("`bellteam up` ended with %v", state)
	}
}

func TestATurnThatStoodAtACardWhenTheServerStoppedIsNotInDoubt(t *testing.T) {
	needsLinux(t)
	s := systest.Start(t, "--grace", "1h")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	mio.Send("[[sh touch made]]")
	ren.Send(`[[tool delete_bot {"botId":"` + mio.ID + `"}]]`)
	mio.AwaitItem(`{"card":{}}`)
	ren.AwaitItem(`{"card":{}}`)

	s.StopWith(os.Interrupt)
	s.Start()

	for _, bot := range []*systest.Bot{mio, ren} {
		bot.AwaitItem(`{"direction":"outgoing", "delivery":"failed", "reason":"CARD_UNANSWERED"}`)
	}
}

func TestASecondSignalStopsAtOnce(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--grace", "1h")
	bot := s.CreateBot("Mio", "codex")
	var complaint strings.Builder
	send := s.Command("send", "Mio", "[[hold never]]")
	send.Stderr = &complaint
	expect.NoError(t, send.Start())
	s.AwaitHold("never")
	everything := s.Descendants()

	s.BeginGracefulStop()
	if state := s.StopWith(os.Interrupt); !state.Success() {
		t.Errorf("`bellteam up` ended with %v", state)
	}
	expect.NoError(t, systest.Ended(t, everything...))
	if err := send.Wait(); err == nil || !strings.Contains(complaint.String(), "stopped before the answer") {
		t.Errorf("the `bellteam send` that was waiting ended with %v: %s", err, &complaint)
	}
	s.Start()
	bot.ChatIs("owner (failed *): [[hold never]]")
}

func TestNothingOutlivesAKilledSupervisor(t *testing.T) {
	needsLinux(t)
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	bot.Ask("[[sh " + stubbornChild + " ]] [[say done]]")
	s.AwaitDescendant("sleep 987")
	everything := s.Descendants()
	s.SignalDaemon("roomd", syscall.SIGSTOP)
	s.StopWith(syscall.SIGKILL)

	// The next start neither waits in vain for the lock nor finds its port taken.
	s.Flags = append(s.Flags, "--listen", strings.TrimPrefix(s.URL, "http://"))
	s.Start()
	systest.Eventually(t, func() error { return systest.Ended(t, everything...) })
	if answer := bot.Ask("again"); answer != "echo: again" {
		t.Errorf("the answer is %q", answer)
	}
}

func TestOrphansAreCollectedAndEndWithTheServer(t *testing.T) {
	needsLinux(t)
	s := systest.Start(t, "--permissions", "auto")
	environment := filepath.Join(s.CreateBot("Mio", "claude").Dir, "environment")
	expect.NoError(t, os.MkdirAll(environment, 0o700))
	systest.WriteFile(t, filepath.Join(environment, "setup.sh"), "sleep 654 &\n"+stubbornChild+"\n")
	s.Stop()
	s.Start()

	var orphan systest.Process
	systest.Eventually(t, func() error {
		if orphan = s.AwaitDescendant("sleep 654"); orphan.Parent != s.PID() {
			return fmt.Errorf("%+v has not come to the supervisor", orphan)
		}
		return nil
	})
	expect.NoError(t, syscall.Kill(orphan.PID, syscall.SIGKILL))
	systest.Eventually(t, func() error {
		if syscall.Kill(orphan.PID, 0) == nil {
			return fmt.Errorf("%d is still there, as a zombie", orphan.PID)
		}
		return nil
	})

	stubborn := s.AwaitDescendant("sleep 987")
	s.Stop()
	expect.NoError(t, systest.Ended(t, stubborn))
}

func TestCtrlCReachesTheDaemonsOnlyThroughTheSupervisor(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	ours, err := syscall.Getpgid(s.PID())
	expect.NoError(t, err)
	for _, d := range s.Status().Daemons {
		if group, err := syscall.Getpgid(d.PID); err != nil || group == ours {
			t.Errorf("%s is in the terminal's process group (%v)", d.Name, err)
		}
	}
	everything := s.Descendants()
	if state := s.StopWith(os.Interrupt); !state.Success() {
		t.Errorf("`bellteam up` ended with %v", state)
	}
	expect.NoError(t, systest.Ended(t, everything...))
}
