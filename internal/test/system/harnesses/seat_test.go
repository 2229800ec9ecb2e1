package harnesses_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestSetupRunsOncePerStartAndHoldsUpOnlyItsOwnBot(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	slow, failing := s.CreateBot("Slow", "claude"), s.CreateBot("Failing", "claude")
	gate := systest.NewGate(t)
	systest.WriteFile(t, filepath.Join(slow.Dir, "environment", "setup.sh"), "echo ran >> runs\n"+gate.Command+"\necho installed\n")
	systest.WriteFile(t, filepath.Join(failing.Dir, "environment", "setup.sh"), "\uFEFFecho no such package >&2\r\nexit 3\r\n")
	s.Stop()
	s.Start()
	gate.Await()

	slow.Send("hello").Is(`{"delivery":"queued", "reason":"SETUP_RUNNING"}`)
	systest.Eventually(t, func() error {
		return s.Get("/api/notices").Fits(`{"notices":[{"code":"BOT_SETUP_FAILED", "message":"*status 3*%s*"}]}`, failing.ID)
	})
	failing.Send("hello")
	failing.ChatIs("owner: hello", "bot: echo: hello")
	s.Run("restart", "deliverd")
	slow.AwaitItem(`{"delivery":"queued", "reason":"SETUP_RUNNING", "reasonMessage":"*setup.sh*"}`)

	gate.Open()
	slow.ChatIs("owner: hello", "bot: echo: hello")
	for path, want := range map[string]string{
		filepath.Join(slow.Dir, "runs"):                        "ran\n",
		filepath.Join(slow.Dir, "environment", "setup.log"):    "installed\n",
		filepath.Join(failing.Dir, "environment", "setup.log"): "no such package\n",
	} {
		if got := systest.ReadFile(t, path); got != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
}

func TestEnvIsReadAtEachLaunchForItsOwnBotAndCannotMoveHome(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.Flags, s.Env = []string{"--permissions", "auto"}, append(s.Env, "BELLTEAM_BUGHUB_KEY=secret", "TYPESAFE_API_KEY=secret")
	s.Start()
	bot, other := s.CreateBot("Mio", "claude"), s.CreateBot("Other", "claude")
	script := filepath.Join(bot.Dir, "environment", "env.sh")
	const show = `[[sh echo "$CITY|$HOME|$BELLTEAM_BUGHUB_KEY$TYPESAFE_API_KEY$GOMAXPROCS|"]]`

	systest.WriteFile(t, script, "export CITY=(\n")
	bot.Post(systest.Object{"message": "hello"}).Refuses(500, "BOT_ENV_FAILED", "env.sh", "line")

	systest.WriteFile(t, script, "\uFEFFCITY='San Jose'\r\nexport HOME=/elsewhere\r\n[ -f absent ] && . absent\r\n")
	for asked, city := range map[*systest.Bot]string{bot: "San Jose", other: ""} {
		if got, want := asked.Ask(show), fmt.Sprintf("result: %s|%s||", city, asked.Home()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnIdleSeatClosesOnceItsBackgroundWorkHasEndedAndWakesWithItsConversation(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto", "--idle-close", "600ms")
	for _, harness := range systest.Harnesses {
		working, clock := s.CreateBot("Working on "+harness, harness), s.CreateBot("Clock on "+harness, harness)
		gate := systest.NewGate(t)
		working.Ask(fmt.Sprintf("[[sh setsid sh -c '%s' >/dev/null 2>&1 & until test -n \"$(ls %s)\"; do sleep 0.05; done]] [[say The password is plum.]]", gate.Command, gate.Dir))

		// A seat that became idle later has closed, so this one has been idle for long enough.
		clock.Ask("[[sh true]]")
		clock.AwaitSummary(`{"online":false}`)
		working.Summary().Is(`{"online":true}`)

		gate.Open()
		working.AwaitSummary(`{"online":false}`)
		working.Ask("wake up, " + harness)
		if heard := s.AwaitRequest("wake up, " + harness).Transcript(); !strings.Contains(heard, "The password is plum.") || strings.Contains(heard, "Before this session") {
			t.Errorf("%s did not resume its conversation:\n%s", harness, heard)
		}
	}
}

func TestARestartedBotRemembersTheEndOfItsConversationAndKeepsAMessageSentMeanwhile(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Ask("The password is plum.")
		s.Do("POST "+bot.Path+"/restart", nil).Has(http.StatusAccepted)
		bot.Ask("What was it?")

		heard := s.AwaitRequest("What was it?").Transcript()
		_, memory, _ := strings.Cut(heard, "# Before this session")
		if !strings.Contains(memory, "echo: The password is plum.") || strings.Count(heard, "What was it?") != 1 {
			t.Errorf("want the old talk as a memory, and the new message once, in:\n%s", heard)
		}
	})
}
