package harnesses_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

func TestTheDirectDriverIsTheDefaultEvenWhereAitermIsInstalled(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.Install(testenv.StandIns(t, testenv.Aiterm...))
	s.Flags = []string{"--permissions", "auto"}
	s.Start()

	s.Get(s.CreateBot("Mio", "claude").Path).Is(`{"bot":{"driver":"direct"}}`)
}

// companionsHooks stand for what Throughline and RTK write into Claude Code's settings, which outlast them.
const companionsHooks = `{"hooks":{
	"SessionStart":[{"hooks":[{"type":"command", "command":"throughline session-start"}]}],
	"UserPromptSubmit":[{"hooks":[{"type":"command", "command":"throughline prompt-submit"}]}],
	"PreToolUse":[{"matcher":"Bash", "hooks":[{"type":"command", "command":"rtk hook claude"}]}],
	"Stop":[{"hooks":[{"type":"command", "command":"throughline process-turn"}]}]}}`

// The first release's image chose Aiterm. The next has none of the optional tools, and the same volumes.
func TestBotsKeepTheirChatsWhenAnUpgradeTakesAitermAway(t *testing.T) {
	for _, harness := range systest.Harnesses {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			s := systest.New(t)
			extras := testenv.StandIns(t, slices.Concat(testenv.Aiterm, testenv.Throughline)...)
			expect.NoError(t, os.WriteFile(filepath.Join(extras, "rtk"), []byte("#!/bin/sh\n"), 0o700))
			s.Install(extras)
			s.Flags = []string{"--permissions", "auto", "--driver", "auto"}
			s.Start()
			bot := s.CreateBot("Mio", harness)
			s.Get(bot.Path).Is(`{"bot":{"driver":"aiterm"}}`)
			bot.Ask("The password is plum.")
			bot.AwaitIdle()

			seat := bot.SeatPID()
			s.Stop()
			expect.NoError(t, syscall.Kill(seat, syscall.SIGKILL), os.RemoveAll(extras)) // Both end with the container.
			systest.Plant(t, filepath.Join(s.Home, ".claude", "settings.json"), companionsHooks)
			s.Flags = []string{"--permissions", "auto"}
			s.Start()

			s.Get(bot.Path).Is(`{"bot":{"driver":"direct"}}`)
			bot.Ask("What is it?")
			bot.ChatIs("owner: The password is plum.", "bot: echo: The password is plum.", "owner: What is it?", "bot: echo: What is it?")
			if heard := s.AwaitRequest("What is it?").Text(); !strings.Contains(heard, "echo: The password is plum.") {
				t.Errorf("the new conversation does not remember the last: %.3000s", heard)
			}
			heardOnce(t, s, "What is it?")
			expect.Mentions(t, bot.Ask("[[tool get_self]]"), bot.ID)
			expect.Mentions(t, bot.Ask("[[sh expr 6 + 36]]"), "42")
			s.Get("/api/notices").Is(`{"notices":[]}`)
		})
	}
}
