package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

// The oldest Landlock is the hardest case, since seccomp refuses most there.
func TestAConfinedBotWorksWithItsToolsAndACLIUnderNvm(t *testing.T) {
	needLandlock(t)
	t.Parallel()
	s := systest.New(t)
	home := ownHome(s)
	node := filepath.Join(home, ".nvm", "versions", "node", "v22.0.0")
	systest.WriteFiles(t, home, map[string]string{".ssh/id": "private", ".nvm/alias/default": "private"})
	systest.WriteFiles(t, node, map[string]string{
		"lib/node_modules/claude/cli.sh": "#!/bin/sh\nexport FROM=nvm\nexec \"${0%/bin/*}/lib/node_modules/claude/real\" \"$@\"\n",
		"bin/node":                       "#!/bin/sh\nexec /usr/bin/node \"$@\"\n",
	})
	expect.NoError(t, os.Symlink(filepath.Join(testenv.CLIs(t), "claude"), filepath.Join(node, "lib", "node_modules", "claude", "real")))
	expect.NoError(t, os.Symlink("../lib/node_modules/claude/cli.sh", filepath.Join(node, "bin", "claude")))
	s.Install(filepath.Join(node, "bin"))
	s.Env = append(s.Env, "BELLTEAM_LANDLOCK=2")
	s.Start()
	bot := s.CreateBot("Mio", "claude", systest.Object{"permissions": "auto"})
	systest.WriteFile(t, filepath.Join(bot.Dir, "installs.sh"), systest.Installs)

	answer := bot.Ask("[[sh sh installs.sh; " + systest.UseInstalls + "; echo from $FROM]]")

	expect.Mentions(t, answer, append(systest.Installed, "from nvm")...)
	answer = bot.Ask(fmt.Sprintf("[[sh cat %s/.ssh/id %[1]s/.nvm/alias/default]]", home))
	expect.Mentions(t, answer, "id: Permission denied", "default: Permission denied")
}

func TestAnExtraSeatIsConfinedToo(t *testing.T) {
	needLandlock(t)
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "codex")
	room := s.CreateRoom("Kitchen", []*systest.Bot{bot})
	s.StartSeat(bot, room)
	s.AwaitSeats(bot, `[{"state":"running"}]`)

	room.Send(fmt.Sprintf("[[sh echo $PWD >mine; cp mine %s/seat; ls %s >>mine 2>&1; cp mine %[1]s/report]]", bot.Dir, s.Root), bot)

	systest.Eventually(t, func() error {
		_, err := os.Stat(filepath.Join(bot.Dir, "report"))
		return err
	})
	bot.AwaitIdle()
	expect.Mentions(t, systest.ReadFile(t, filepath.Join(bot.Dir, "report")), filepath.Join(s.Root, "seats"), "Permission denied")
}

func TestWithoutLandlockNewBotsAskAndTheServerSaysWhy(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.Flags, s.Env = []string{"--permissions", "auto"}, append(s.Env, "BELLTEAM_LANDLOCK=0")
	s.Start()
	bot := s.CreateBot("Mio", "codex")

	s.Get(bot.Path).Is(`{"bot":{"permissions":"ask"}}`)
	s.Get("/api/system/sandbox").Is(`{"sandbox":{"landlock":0, "gaps":["everything"]}}`)
	expect.Mentions(t, s.Try("doctor").Stdout, "bots are not confined", "Linux 6.1")
	bot.Update(systest.Object{"permissions": "auto"}).Is(`{"bot":{"permissions":"auto"}}`)
	expect.Mentions(t, bot.Ask("[[sh ls "+s.Root+"]]"), "state")
}

// Codex's own sandbox cannot start inside ours, so an allowed command must not need it.
func TestCodexRunsAnAllowedCommandInsideTheSandbox(t *testing.T) {
	needLandlock(t)
	t.Parallel()
	s := systest.New(t)
	s.Env = append(s.Env, "BELLTEAM_LANDLOCK=2")
	s.Start()
	bot := s.CreateBot("Mio", "codex", systest.Object{"permissions": "ask"})

	// Codex reads the two outputs apart, so their order holds only if they are one.
	bot.Send("[[sh touch mine && echo wrote it; ls " + s.Root + " 2>&1]]")
	s.Do("POST "+s.AwaitOpenCard("*touch mine*")+"/answer", `{"choice":"allow"}`).Has(200)

	bot.AwaitItem(`{"direction":"incoming", "message":"*wrote it*Permission denied*"}`)
}

func TestABotOnAitermIsConfinedToo(t *testing.T) {
	needLandlock(t)
	t.Parallel()
	s := systest.New(t)
	s.InstallAiterm()
	s.Env = append(s.Env, "BELLTEAM_LANDLOCK=2")
	s.Start()
	bot := s.CreateBot("Mio", "claude", systest.Object{"permissions": "auto"})
	s.Get(bot.Path).Is(`{"bot":{"driver":"aiterm"}}`)

	expect.Mentions(t, bot.Ask("[[sh touch mine && echo wrote it; ls "+s.Root+"]]"), "wrote it", "Permission denied")
}

func TestABotsGlobalGitSettingsAreItsOwnUnlessItMayChangeTheSharedTools(t *testing.T) {
	needLandlock(t)
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "codex"), s.CreateBot("Ren", "codex")
	mio.Update(systest.Object{"writesSharedTools": true})
	const show = "echo as $(git config user.name) at $(git config user.email)"

	mio.Ask("[[sh git config --global user.name Team; git config --global user.email team@localhost]]")

	expect.Mentions(t, ren.Ask("[[sh git config --global user.name Ren; "+show+"]]"), "as Ren at team@localhost")
	expect.Mentions(t, mio.Ask("[[sh "+show+"]]"), "as Team at team@localhost")
}
