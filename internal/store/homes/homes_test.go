package homes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
)

type fixture struct {
	Homes
	t *testing.T
}

func newFixture(t *testing.T, files map[string]string) fixture {
	root, err := filepath.EvalSymlinks(t.TempDir())
	expect.NoError(t, err)
	f := fixture{Homes{Root: layout.Root(root), Owner: filepath.Join(root, "home")}, t}
	expect.NoError(t, os.MkdirAll(f.Root.Bot("mio"), 0o700), os.MkdirAll(f.Root.Bot("ren"), 0o700))
	for name, content := range files {
		f.write("home/"+name, content)
	}
	return f
}

func (f fixture) write(name, content string) {
	f.t.Helper()
	expect.NoError(f.t, os.MkdirAll(filepath.Dir(f.Root.Path(name)), 0o700), os.WriteFile(f.Root.Path(name), []byte(content), 0o600))
}

// has checks a file of the data folder. The content "" stands for none.
func (f fixture) has(name, want string) {
	f.t.Helper()
	content, _ := os.ReadFile(f.Root.Path(name))
	expect.Equal(f.t, name, string(content), want)
}

func TestABotsHomeFollowsTheOwnersConfigurationAndGetsNothingElse(t *testing.T) {
	f := newFixture(t, map[string]string{
		".claude/settings.json":           "first",
		".claude/skills/pruning/SKILL.md": "skill",
		".claude/projects/p/1.jsonl":      "private",
		".codex/skills/.system/x":         "private",
		".codex/config.toml":              "gone soon",
		".ssh/id_ed25519":                 "private",
		".npmrc":                          "listed",
		ShareList:                         "\uFEFF# For the registry\r\n ~/.npmrc \r\n../state\r\n.\r\n",
	})
	expect.NoError(t, f.Furnish("mio"))
	f.has("homes/mio/.claude/settings.json", "first")
	f.has("homes/mio/.claude/skills/pruning/SKILL.md", "skill")
	f.has("homes/mio/.npmrc", "listed")
	for _, name := range []string{".claude/projects/p/1.jsonl", ".codex/skills/.system/x", ".ssh/id_ed25519"} {
		f.has("homes/mio/"+name, "")
	}
	expect.Equal(t, "what a bot reads", f.Linked(),
		[]string{f.Owner + "/.claude/skills", f.Owner + "/.claude/skills/pruning", f.Owner + "/.codex/skills"})

	version := f.Version()
	f.write("homes/mio/.claude/skills/own/SKILL.md", "the bot's")
	f.write("homes/mio/.claude/skills/weeding/SKILL.md", "the bot's too")
	f.write("home/.claude/skills/weeding/SKILL.md", "the owner's")
	f.write("home/.claude/settings.json", "second")
	expect.NoError(t, os.Remove(f.Owner+"/.codex/config.toml"), f.FurnishAll())
	expect.Equal(t, "the version is new", f.Version() != version, true)
	f.has("homes/mio/.claude/settings.json", "second")
	f.has("homes/mio/.codex/config.toml", "")
	f.has("homes/mio/.claude/skills/own/SKILL.md", "the bot's")
	f.has("homes/mio/.claude/skills/weeding/SKILL.md", "the owner's")
	f.has("homes/mio/.claude/skills/weeding.own/SKILL.md", "the bot's too")
}

func TestALinkInTheOwnersHomeIsFollowedToDotfilesButNotToTheServersData(t *testing.T) {
	f := newFixture(t, map[string]string{".claude/skills/.keep": ""})
	dotfiles, _ := filepath.EvalSymlinks(t.TempDir())
	for name, target := range map[string]string{"dotfiles": dotfiles, "root": string(f.Root), "bot": f.Root.Bot("ren"), "home": f.Owner} {
		expect.NoError(t, os.Symlink(target, f.Owner+"/.claude/skills/"+name))
	}
	expect.Equal(t, "what a bot reads", f.Linked(), slices.Sorted(slices.Values([]string{f.Owner + "/.claude/skills", dotfiles})))
}

func TestNothingThatABotPutsInItsHomeLeadsOutOfIt(t *testing.T) {
	f := newFixture(t, map[string]string{
		".claude/settings.json": "settings", ".codex/config.toml": "config",
		ClaudeState: `{"theme":"dark"}`, ".grok/auth.json": `{"key":"a"}`,
	})
	f.write("state/settings.json", `{"secret":1}`)
	f.write("state/keep/file", "kept")
	f.write("homes/mio/"+placedSettings, `["../../state/settings.json", "out/settings.json"]`)
	home, state := f.Root.Home("mio"), f.Root.Path("state")
	expect.NoError(t,
		os.Symlink(state, home+"/.claude"),
		os.Symlink(state, home+"/out"),
		os.Symlink(state+"/keep", home+"/tmp"),
		os.Symlink(state+"/settings.json", home+"/"+ClaudeState),
		os.Mkdir(home+"/.codex", 0o700),
		syscall.Mkfifo(home+"/.codex/config.toml", 0o600),
		os.Symlink("../../state", home+"/.grok"),
	)
	expect.NoError(t, f.Furnish("mio"), f.Lend("mio", "grok"))
	f.has("state/settings.json", `{"secret":1}`)
	f.has("state/keep/file", "kept")
	f.has("state/auth.json", "")
	f.has("homes/mio/.claude/settings.json", "settings")
	f.has("homes/mio/.codex/config.toml", "config")
	f.has("homes/mio/"+ClaudeState, `{"theme":"dark"}`)
}

func TestClaudeCodesStateTakesTheOwnersSettingsAndKeepsTheBotsNotes(t *testing.T) {
	f := newFixture(t, nil)
	mio, ren := f.Root.Bot("mio"), f.Root.Bot("ren")
	f.write("home/"+ClaudeState, `{"numStartups":9, "mcpServers":{"a":{"env":{"CACHE":"`+f.Owner+`/.cache/a"}}}, "projects":{
		"`+mio+`":{"mcpServers":{"b":{}}, "lastSessionId":"old"}, "`+ren+`":{"mcpServers":{"private":{}}}}}`)
	f.write("homes/mio/"+ClaudeState, `{"numStartups":12345678901234567890, "primaryApiKey":"removed", "mcpServers":{"removed":{}}}`)
	expect.NoError(t, f.Furnish("mio"))
	want := `{"mcpServers":{"a":{"env":{"CACHE":"` + f.Root.Home("mio") + `/.cache/a"}}},"numStartups":12345678901234567890,` +
		`"projects":{"` + mio + `":{"mcpServers":{"b":{}}}}}`
	f.has("homes/mio/"+ClaudeState, want)

	f.write("home/"+ClaudeState, `{"mcpServers":`)
	expect.NoError(t, f.Furnish("mio"))
	f.has("homes/mio/"+ClaudeState, want)
}

func TestALentLoginGoesOnlyToItsHarnessAndOnlyNewTokensComeBack(t *testing.T) {
	const name = "/.local/share/opencode/auth.json"
	login := func(token string) string { return `{"openai":{"type":"oauth","refresh":"` + token + `"}}` }
	f := newFixture(t, map[string]string{name: login("1"), ".qwen/settings.json": "added", ".qwen/history.jsonl": "private"})
	lendToBoth := func() {
		t.Helper()
		expect.NoError(t, f.Lend("mio", "opencode"), f.Lend("ren", "opencode"))
	}
	expect.NoError(t, f.Furnish("mio"), f.Furnish("ren"))
	f.has("homes/mio"+name, "")
	lendToBoth()
	f.write("homes/mio"+name, login("2"))
	lendToBoth()
	f.has("homes/ren"+name, login("2"))

	f.write("homes/mio"+name, strings.Replace(login("3"), "oauth", "wellknown", 1))
	lendToBoth()
	f.has("homes/ren"+name, login("2"))

	f.write("home"+name, login("signed in again"))
	lendToBoth()
	f.has("homes/mio"+name, login("signed in again"))

	expect.NoError(t, f.Lend("mio", "my-agent", "my-agent", "qwen"))
	f.has("homes/mio"+name, "")
	f.has("homes/mio/.qwen/settings.json", "added")
	f.has("homes/mio/.qwen/history.jsonl", "")
}

func TestTheTemporaryFolderIsEmptiedOnceInEachRunOfTheServer(t *testing.T) {
	f := newFixture(t, nil)
	f.write("homes/mio/tmp/old/file", "old")
	f.write("homes/mio/tmp/claude-tmux-sockets/log", "a seat's")
	expect.NoError(t, f.Furnish("mio"))
	f.write("homes/mio/tmp/new", "new")
	expect.NoError(t, f.Furnish("mio"))
	f.has("homes/mio/tmp/old/file", "")
	f.has("homes/mio/tmp/claude-tmux-sockets/log", "a seat's")
	f.has("homes/mio/tmp/new", "new")
}

func TestABotCannotClaimAConversationAfterTheMove(t *testing.T) {
	const thread = "/.codex/sessions/2026/12/01/rollout-2026-12-01T09-00-00-"
	f := newFixture(t, map[string]string{thread + "moved.jsonl": `{"payload":{"cwd":"/old/bots/mio"}}`, thread + "owners.jsonl": "{}"})
	earlier := `{"payload":{"cwd":"` + f.Root.Bot("mio") + `"}}`
	f.write("home"+thread+"earlier.jsonl", earlier)
	expect.NoError(t,
		f.MoveIn([]Seat{{BotID: "mio", Folder: f.Root.Bot("mio"), ConversationID: "moved"}, {BotID: "ren", Folder: f.Root.Bot("ren")}}),
		f.MoveIn([]Seat{{BotID: "ren", Folder: f.Root.Bot("ren"), ConversationID: "owners"}}),
	)
	f.has("homes/mio"+thread+"moved.jsonl", `{"payload":{"cwd":"/old/bots/mio"}}`)
	f.has("homes/mio"+thread+"earlier.jsonl", earlier)
	f.has("home"+thread+"earlier.jsonl", "")
	f.has("home"+thread+"owners.jsonl", "{}")
}
