package harnesses_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

const builtIn = `{"id":"claude", "title":"Claude Code", "installed":true, "command":"<absent>"}, {"id":"codex"},
	{"id":"cursor", "installed":false}, {"id":"gemini"}, {"id":"grok"}, {"id":"opencode"}`

// Gemini CLI plays the agent, by its command alone.
func TestAnAgentThatTheOwnerAddsRunsABotAndQueuesWhatComesDuringATurn(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.InstallGemini()
	s.Start()
	s.Do("POST /api/bots", `{"name":"Mio","harness":"mine"}`).Refuses(400, "BOT_HARNESS_INVALID", "opencode")
	const command = `env GEMINI_CLI_TRUST_WORKSPACE=true GEMINI_CLI_NO_RELAUNCH=true 'gemini' --acp`
	s.Do("PUT /api/harnesses/mine", systest.Object{"title": "My agent", "command": command}).Has(200)
	s.Get("/api/harnesses").Is(`{"harnesses":[`+builtIn+`, {"id":"mine", "title":"My agent", "installed":true, "command":%q}]}`, command)
	s.Get("/api/models?harness=mine").Is(`{"models":{"mine":{"efforts":[], "harnessVersion":"0.*", "defaultModel":"gemini-2.5-pro"}}}`)

	s.Do("PUT /api/user-rules", `{"text":"Water the tulips."}`).Has(200)
	bot := s.CreateBot("Mio", "mine", systest.Object{"role": "Keeps the garden", "permissions": "auto"})
	bot.Send("[[hold first]] [[tool get_self]]")
	s.AwaitHold("first")
	bot.Send("second").Is(`{"delivery":"queued", "reason":"TURN_UNDER_WAY"}`)
	bot.Send("third").Is(`{"delivery":"queued"}`)
	s.Model.Release("first")
	bot.AwaitItem(`{"message":"result: *%s*"}`, bot.ID)
	bot.AwaitItem(`{"message":"echo: third"}`)
	heard := s.AwaitRequest("third").Transcript()
	for _, once := range []string{"Water the tulips.", "\nsecond\n"} {
		if got := strings.Count(heard, once); got != 1 {
			t.Errorf("the agent heard %q %d times", once, got)
		}
	}
	if !strings.Contains(s.AwaitRequest("[[hold first]]").Transcript(), "Keeps the garden") {
		t.Error("the agent was not told who it is")
	}

	bot.Ask(`[[sh echo tulips]] [[tool write_file {"file_path":"beds.txt", "content":"one\n"}]] [[say Done.]]`)
	s.Get(bot.Path + "/work").Is(`{"turns":[
		{"steps":[{"kind":"command", "title":"echo tulips", "status":"done", "output":"*tulips*"},
			{"kind":"edit", "title":"beds.txt", "status":"done", "diff":"*\n+one\n"}]},
		{"steps":[{"kind":"tool", "title":"get_self", "status":"done"}]}]}`)

	peer := s.CreateBot("Ren", "mine")
	reset := time.Now().Add(2 * time.Hour).UTC().Truncate(time.Hour)
	s.Model.SpendPlan(reset.Add(time.Minute))
	bot.Send("work")
	bot.AwaitItem(`{"message":"work", "delivery":"failed", "reason":"AITERM_TURN_RATE_LIMITED"}`)
	s.Get("/api/notices").Is(`{"notices":[{"code":"USAGE_LIMIT", "message":"*mine*goes on by itself*"}]}`)
	s.Get("/api/usage").Is(`{"subscriptions":[{"harness":"mine", "limitedUntil":%q}]}`, reset.Format("2006-01-02T15:*"))
	held := peer.Send("later").Is(`{"delivery":"queued", "reason":"USAGE_LIMIT"}`)
	s.Do("DELETE /api/queue/"+held.Text("delivery_id"), nil).Has(200)
	s.Model.SpendPlan(time.Time{})
	s.Do("DELETE /api/usage/limits/mine", nil).Has(200)
	bot.AwaitItem(`{"message":"echo: *Carry on*"}`)

	// Without its agent, the bot can still be read and edited, and says why it cannot start.
	s.Do("DELETE /api/harnesses/mine", nil).Has(200)
	s.Stop()
	s.Start()
	bot.Update(systest.Object{"position": "Gardener"}).Is(`{"bot":{"harness":"mine"}}`)
	bot.Post(`{"message":"hello"}`).Refuses(500, "HARNESS_UNSUPPORTED", `"mine"`, "settings")
}

func TestAgentsAreCheckedAndTheirFileMayBeEditedByHand(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	for _, id := range []string{"claude", "my%20agent", strings.Repeat("a", 41)} {
		s.Do("PUT /api/harnesses/"+id, `{"command":"agent"}`).Refuses(400, "HARNESS_ID_INVALID")
	}
	for _, command := range []any{"", " ", "agent 'open", "./agent", "~/bin/agent", "KEY=1 agent", "''", 1, strings.Repeat("a", 2001)} {
		s.Do("PUT /api/harnesses/mine", systest.Object{"command": command}).Refuses(400, "HARNESS_COMMAND_INVALID")
	}
	s.Do("DELETE /api/harnesses/claude", nil).Refuses(404, "HARNESS_NOT_FOUND")

	file := filepath.Join(s.Root, "owner", "agents.json")
	systest.WriteFile(t, file, "\uFEFF{\r\n \"Agents\": [{\"ID\": \" Mine\", \"command\": \"/no/such/agent --acp \", \"note\": \"kept\"}]\r\n}\r\n")
	s.Get("/api/harnesses").Is(`{"harnesses":[` + builtIn + `, {"id":"mine", "title":"mine", "installed":false, "command":"/no/such/agent --acp"}]}`)
	bot := s.CreateBot("Mio", "mine")
	bot.Post(`{"message":"hello"}`).Refuses(500, "HARNESS_MISSING", "/no/such/agent", "settings")
	s.Do("PUT /api/harnesses/mine", `{"command":"sh -c 'echo not an agent >&2'"}`).Has(200)
	bot.Post(`{"message":"hello"}`).Refuses(500, "HARNESS_EXITED", "not an agent")
	if saved := systest.ReadFile(t, file); !strings.Contains(saved, `"note": "kept"`) {
		t.Errorf("a key added by hand is gone:\n%s", saved)
	}

	const broken = "{\n \"agents\": [\n"
	systest.WriteFile(t, file, broken)
	s.Do("PUT /api/harnesses/other", `{"command":"agent"}`).Refuses(409, "AGENTS_FILE_INVALID", "agents.json, line 3")
	s.Get("/api/harnesses").Is(`{"harnesses":[` + builtIn + `]}`)
	s.CreateBot("Ren", "claude")
	isTold := func() bool {
		return slices.ContainsFunc(s.Get("/api/notices").List("notices"), func(n systest.JSON) bool { return n.Text("code") == "AGENTS_FILE_INVALID" })
	}
	if !isTold() || systest.ReadFile(t, file) != broken {
		t.Error("a broken file must be reported, and left as it is")
	}
	expect.NoError(t, os.Remove(file))
	if s.Get("/api/harnesses"); isTold() {
		t.Error("the notice has outlived the file")
	}
}

func startGemini(t *testing.T) (*systest.Server, *systest.Bot) {
	t.Parallel()
	s := systest.New(t)
	s.InstallGemini()
	s.Start()
	return s, s.CreateBot("Mio", "gemini", systest.Object{"permissions": "auto"})
}

func TestAnAgentWhoseHistoryIsRefusedBeginsANewConversation(t *testing.T) {
	s, bot := startGemini(t)
	bot.Ask("[[tool get_self]] [[say It is plum.]]")
	s.Model.Poison()

	bot.Send("What was it?")

	bot.ChatIs("owner: *", "bot: It is plum.", "owner: What was it?", "error CONVERSATION_REFUSED: *", "bot: echo: What was it?")
	remembersOnlyByRecap(t, s, "What was it?")
	s.Get("/api/notices").Is(`{"notices":[]}`)
}

func TestAnAgentThatLoadsNoSessionGoesOnFromARecapWithoutAWord(t *testing.T) {
	s, bot := startGemini(t)
	bot.Ask("[[say It is plum.]]")
	s.Stop()
	expect.NoError(t, os.RemoveAll(filepath.Join(bot.Home(), ".gemini", "tmp"))) // Its saved sessions.
	s.Start()

	bot.Ask("What was it?")

	bot.ChatIs("owner: *", "bot: It is plum.", "owner: What was it?", "bot: echo: What was it?")
	remembersOnlyByRecap(t, s, "What was it?")
}

func TestAnAgentWithoutOurToolsGivesANotice(t *testing.T) {
	s, bot := startGemini(t)
	settings := filepath.Join(s.Home, ".gemini", "settings.json")
	systest.WriteFile(t, settings, strings.Replace(systest.ReadFile(t, settings), "{", `{"mcp": {"excluded": ["bellteam"]},`, 1))

	bot.Ask("hello")

	s.Get("/api/notices").Is(`{"notices":[{"code":"BOT_TOOLS_MISSING", "botId":%q}]}`, bot.ID)
}

func TestAnAgentWorksInAProjectAndLeavesNothingThere(t *testing.T) {
	s, bot := startGemini(t)
	project := systest.RepositoryOf(t, map[string]string{"AGENTS.md": "Indent with tabs."})
	bot.Update(systest.Object{"project": project, "personality": "Fond of owls"})

	bot.Ask("[[sh touch made]]")

	expect.Mentions(t, s.AwaitRequest("touch made").Text(), "Indent with tabs.", "Fond of owls")
	expect.Equal(t, "what is new there", systest.Git(t, project, "status", "--porcelain", "--ignored"), "?? made")
}
