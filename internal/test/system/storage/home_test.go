package storage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
)

// converse gives a bot on each CLI a conversation with a call of a tool in it, which a recap would leave out.
func converse(s *systest.Server) (bots []*systest.Bot) {
	for _, harness := range systest.Harnesses {
		bot := s.CreateBot("On "+harness, harness)
		bot.Ask("[[tool get_self]]")
		bot.AwaitIdle()
		bots = append(bots, bot)
	}
	return bots
}

func expectResumed(t *testing.T, s *systest.Server, bots []*systest.Bot, question string) {
	t.Helper()
	for _, bot := range bots {
		s.Bot(bot.ID).Ask(question + bot.ID)
		if request := s.AwaitRequest(question + bot.ID); !request.HasCalls() {
			t.Errorf("the conversation on the API %s was not resumed", request.API)
		}
	}
}

func TestABackupKeepsConversationsAndConfigurationButNoLoginAndResumesAtAnotherPath(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	for _, login := range s.SignOut().Logins {
		expect.NoError(t, login.Save(s.Home, time.Hour))
	}
	systest.Plant(t, s.Home+"/.claude/skills/pruning/SKILL.md", "Cut above a bud.")
	systest.Plant(t, s.Home+"/.claude.json", `{"mcpServers":{"garden":{"command":"true"}}, "oauthAccount":{"emailAddress":"owner@example.com"}}`)
	s.Start()
	bots := converse(s)
	systest.Plant(t, bots[0].Home()+"/.cache/wheel", "a cached download")
	systest.Plant(t, bots[0].Home()+"/tmp/draft", "a temporary draft")
	file := filepath.Join(t.TempDir(), "backup.tar.gz")
	s.Run("backup", file)
	s.Stop()
	expect.NoError(t, os.Rename(s.Root, s.Root+"-gone"))

	content := systest.Output(t, "", "tar", "-xzOf", file)
	for _, left := range []string{scripted.RefreshToken, scripted.ClaudeToken, "eyJhbGciOiJub25lIn0", "a cached download", "a temporary draft"} {
		if strings.Contains(content, left) {
			t.Errorf("the backup holds %q", left)
		}
	}
	moved, printed := restore(t, file)
	expect.Mentions(t, printed, "configuration is in "+moved.Root+"/home")
	expect.Lines(t, systest.ReadFile(t, moved.Root+"/home/.claude/skills/pruning/SKILL.md"), "Cut above a bud.")
	expect.Mentions(t, systest.ReadFile(t, moved.Root+"/home/.codex/config.toml"), "model_provider")
	expect.Lines(t, systest.ReadFile(t, moved.Root+"/home/.claude.json"), `{"mcpServers":{"garden":{"command":"true"}},"projects":{}}`)
	moved.Start()
	expectResumed(t, moved, bots, "After the move, ")
}

func TestConversationsInTheOwnersHomeMoveToTheirBotsOnce(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bots := converse(s)
	s.Stop()
	// This is where v0.1 had the CLIs keep them.
	for bot, name := range map[*systest.Bot]string{bots[0]: ".claude/projects", bots[1]: ".codex/sessions"} {
		expect.NoError(t, os.CopyFS(filepath.Join(s.Home, name), os.DirFS(filepath.Join(bot.Home(), name))))
	}
	expect.NoError(t, os.RemoveAll(s.Root+"/homes"), os.Remove(s.Root+"/state/homes-made"))
	const owners = "/.claude/projects/-home-owner-diary/1.jsonl"
	systest.Plant(t, s.Home+owners, "{}")

	s.Start()
	expectResumed(t, s, bots, "After the upgrade, ")
	claude, _ := filepath.Glob(s.Home + "/.claude/projects/*/*")
	codex, _ := filepath.Glob(s.Home + "/.codex/sessions/*/*/*/*")
	expect.Equal(t, "what is left in the owner's HOME", append(claude, codex...), []string{s.Home + owners})
}
