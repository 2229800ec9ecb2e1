package harnesses_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

func TestModelsComeFromEachCLIAndAnEffortIsCheckedAgainstThem(t *testing.T) {
	t.Parallel()
	s, path := systest.New(t), t.TempDir()
	for _, name := range systest.Harnesses {
		expect.NoError(t, os.Symlink(filepath.Join(testenv.CLIs(t), name), filepath.Join(path, name)))
	}
	expect.NoError(t, os.WriteFile(filepath.Join(path, "opencode"), []byte("#!/bin/sh\necho its library is gone >&2\n"), 0o700))
	s.Env = append(s.Env, "PATH="+path)
	s.Start()

	const unavailable = `{"efforts":[], "models":[], "error":{"code":"MODEL_CATALOG_UNAVAILABLE", "message":%q}}`
	all := s.Get("/api/models").Is(`{"models":{
		"claude":{"efforts":["low","medium","high","xhigh","max"], "source":"direct", "harnessVersion":"2.*", "defaultModel":"claude-*", "error":"<absent>"},
		"codex":{"source":"direct", "harnessVersion":"*0.*", "defaultModel":"gpt-*", "error":"<absent>"},
		"grok":`+unavailable+`, "opencode":`+unavailable+`}}`, "Grok is not installed*", "*its library is gone")
	for harness, id := range map[string]string{"claude": "sonnet", "codex": "gpt-5.5"} {
		models := all.List("models." + harness + ".models")
		at := slices.IndexFunc(models, func(m systest.JSON) bool { return m.Text("id") == id })
		if at < 0 || len(models[at].List("efforts")) == 0 {
			t.Errorf("%s does not offer %s with efforts: %v", harness, id, models)
		}
	}
	expect.Mentions(t, s.Run("models", "codex"), "codex  gpt-5.5", "low, medium")
	expect.Mentions(t, s.Run("models", "grok"), "Grok is not installed")
	s.Do("GET /api/models?harness=emacs", nil).Refuses(400, "MODEL_HARNESS_INVALID", "claude, codex")

	bot := s.CreateBot("Mio", "codex", systest.Object{"reasoningEffort": "ultra"})
	bot.Seat().Call("list_models", systest.Object{"harness": "codex"}).Is(`{"models":{"codex":{"defaultModel":"gpt-*"}, "claude":"<absent>"}}`)
	// A listed model has its own efforts, and one that was typed has all the CLI's.
	s.Do("PATCH "+bot.Path, `{"model":"gpt-5.5"}`).Refuses(400, "BOT_REASONING_EFFORT_INVALID", "gpt-5.5", "low, medium")
	bot.Update(systest.Object{"model": "gpt-next"}).Is(`{"bot":{"model":"gpt-next", "reasoningEffort":"ultra"}}`)
	bot.Seat().Refused("update_bot", systest.Object{"botId": bot.ID, "reasoningEffort": "heroic"}, "BOT_REASONING_EFFORT_INVALID")

	// Only a save that needs the list fails without it.
	expect.NoError(t, os.Remove(filepath.Join(path, "codex")))
	s.Do("PATCH "+bot.Path, `{"name":"Ren","reasoningEffort":"low"}`).Refuses(503, "MODEL_CATALOG_UNAVAILABLE", "not installed")
	s.Do("POST /api/bots", `{"name":"Ren","harness":"codex","reasoningEffort":"low"}`).Refuses(503, "MODEL_CATALOG_UNAVAILABLE")
	bot.Update(systest.Object{"position": "Clerk", "reasoningEffort": "ultra"}).Is(`{"bot":{"displayName":"Mio Clerk"}}`)
	bot.Update(systest.Object{"model": "", "reasoningEffort": ""}).Is(`{"configurationChanged":true}`)
	if requests := s.Model.Requests(); len(requests) > 0 {
		t.Errorf("the model got %d requests", len(requests))
	}
}

func TestGoingBackToTheDefaultModelAndEffortReachesTheCLI(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		chosen := map[string]string{"claude": "sonnet", "codex": "gpt-5.5"}[bot.Harness]
		bot.Ask("first")
		bot.Update(systest.Object{"model": chosen, "reasoningEffort": "xhigh"}).Is(`{"applying":true}`)
		bot.Ask("second")
		bot.Update(systest.Object{"model": "", "reasoningEffort": ""}).Is(`{"applying":true}`)
		bot.Ask("third")

		first, second, third := s.AwaitRequest("first"), s.AwaitRequest("second"), s.AwaitRequest("third")
		if !strings.Contains(second.Model, chosen) || second.Effort != "xhigh" || strings.Contains(second.Text(), "Before this session") {
			t.Errorf("the model is %s at %q, want %s at xhigh in the same conversation", second.Model, second.Effort, chosen)
		}
		if third.Model != first.Model || third.Effort != first.Effort {
			t.Errorf("the model is %s at %q, want the default %s at %q", third.Model, third.Effort, first.Model, first.Effort)
		}
		if !strings.Contains(third.Text(), "echo: second") {
			t.Error("the bot has forgotten what was said")
		}
	})
}

func TestModelsComeThroughAitermForTheBotsThatItRuns(t *testing.T) {
	t.Parallel()
	s := systest.StartOnAiterm(t)
	s.Get("/api/models?harness=codex").Is(`{"models":{"codex":{"source":"aiterm", "efforts":["low","high"], "defaultModel":null,
		"models":[{"id":"m1", "efforts":["low","high"]}, {"id":"m2", "efforts":[]}]}}}`)
	s.Get("/api/models?harness=grok").Is(`{"models":{"grok":{"models":[], "error":{"code":"MODEL_CATALOG_UNAVAILABLE"}}}}`)

	// An ask bot runs direct, where the real Codex has more efforts than the stand-in.
	s.Do("POST /api/bots", `{"name":"Mio","harness":"codex","permissions":"auto","reasoningEffort":"medium"}`).
		Refuses(400, "BOT_REASONING_EFFORT_INVALID", "low, high")
	s.CreateBot("Mio", "codex", systest.Object{"permissions": "ask", "reasoningEffort": "medium"})
}
