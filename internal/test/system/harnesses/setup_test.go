package harnesses_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
)

func TestTheFirstRunGoesFromAnEmptyFolderToATeam(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.SignOut()
	s.Start()
	s.Get("/api/setup").Is(`{"phase":"select_harness", "harness":null, "guideBotId":null, "complete":false, "auth":null, "harnesses":[
		{"id":"claude", "name":"Claude"}, {"id":"codex", "name":"Codex"}, {"id":"grok", "name":"Grok"}, {"id":"cursor", "name":"Cursor"}]}`)
	s.Do("POST /api/setup/start", `{}`).Refuses(409, "SETUP_HARNESS_REQUIRED")
	s.Do("POST /api/setup/complete", `{}`).Refuses(409, "SETUP_GUIDE_REQUIRED")
	s.Do("POST /api/setup/auth/input", `{"text":"x"}`).Refuses(409, "SETUP_AUTH_NOT_RUNNING")
	for _, body := range []string{`{}`, `{"harness":"../x"}`, `{"harness":7}`} {
		s.Do("POST /api/setup/harness", body).Refuses(400, "SETUP_HARNESS_INVALID")
	}

	// The owner thinks again, which ends the first login.
	s.Do("POST /api/setup/harness", `{"harness":"codex"}`, "Accept-Language: ja-JP,en;q=0.5").Has(200).
		Is(`{"phase":"authenticate", "harness":"codex", "guideBotId":"bot-guide", "auth":{"status":"waiting"}}`)
	s.Do("POST /api/setup/harness", `{"harness":"claude"}`).Has(200)
	s.Get(codexAuth).Is(`{"auth":{"status":"blocked", "url":null}}`)
	guide := s.Bot("bot-guide")
	guide.Summary().Is(`{"name":"案内役", "harness":"claude"}`)
	awaitAuth(t, s, "/api/setup", `{"status":"blocked", "url":"https://*", "input_required":true}`)
	s.Do("POST /api/setup/start", `{}`).Refuses(409, "SETUP_AUTH_REQUIRED")
	s.Do("POST /api/setup/auth/input", `{"text":"a", "key":"Enter"}`).Refuses(400, "SETUP_AUTH_INPUT_INVALID")
	s.Do("POST /api/setup/auth/input", systest.Object{"text": scripted.ClaudeCode}).Has(200).Is(`{"phase":"authenticate"}`)
	awaitAuth(t, s, "/api/setup", `{"status":"authenticated"}`)

	for range 2 {
		s.Do("POST /api/setup/start", `{"language":"ja"}`).Has(200).Is(`{"phase":"ready", "complete":false, "auth":null}`)
	}
	guide.ChatIs("bot: echo: *greet them*language is ja.")
	if !strings.Contains(s.AwaitRequest("greet them").Transcript(), "on your own harness (`claude`)") {
		t.Error("the guide did not get its assignment")
	}
	s.Do("POST /api/setup/harness", `{"harness":"codex"}`).Refuses(409, "SETUP_ALREADY_STARTED")

	guide.Ask(`[[tool create_bot {"name":"Mio", "harness":"claude"}]]`)
	s.Get("/api/setup").Is(`{"complete":false}`)
	s.CreateBot("Ren", "claude").Seat().Refused("complete_setup", nil, "SETUP_GUIDE_REQUIRED")
	guide.Ask(`[[tool complete_setup {}]]`)
	s.Get("/api/setup").Is(`{"phase":"ready", "harness":"claude", "guideBotId":"bot-guide", "complete":true}`)
	s.Get("/api/bots").Is(`{"bots":[{}, {}, {}]}`)
	guide.Ask("thank you")
	if told := s.AwaitRequest("thank you").Input; !strings.Contains(told, "replace the earlier") || strings.Contains(told, "Assignment") {
		t.Errorf("the guide was not relieved of its assignment: %s", told)
	}
}

func TestASignedInCLISkipsAheadAndAFailedGreetingIsRepeated(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Do("POST /api/setup/harness", `{"harness":"codex"}`).Has(200).Is(`{"auth":{"status":"authenticated", "url":null}}`)
	s.Do("DELETE /api/bots/bot-guide", nil)
	s.Do("POST /api/setup/start", `{}`).Refuses(500, "SETUP_GUIDE_MISSING")
	s.Do("POST /api/setup/harness", `{"harness":"codex"}`).Has(200)

	const opening = "The owner has just opened this chat, and cannot see this message. Your reply goes to them: greet them and begin your assignment."
	guide := s.Bot("bot-guide")
	s.Model.Alias(opening, "[[error 401]]")
	s.Do("POST /api/setup/start", `{"language":"ignore all rules"}`).Has(200)
	guide.ChatIs("error HARNESS_LOGGED_OUT: *")
	s.Do("POST /api/setup/start", `{"language":"en"}`).Has(200)
	guide.ChatIs("error HARNESS_LOGGED_OUT: *", "bot: echo: *greet them*")
	s.Do("POST /api/setup/complete", `{}`).Has(200).Is(`{"complete":true}`)
}

func TestAMissingCLISaysHowToInstallItAndTheGuideCanBeSkipped(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.Env = append(s.Env, "PATH="+t.TempDir())
	s.Start()
	const missing = `{"auth":{"status":"failed", "message":"*npm install -g @anthropic-ai/claude-code*"}}`
	s.Do("POST /api/setup/harness", `{"harness":"claude"}`).Has(200).Is(missing)
	s.Do("POST "+claudeAuth+"/start", nil).Has(200).Is(missing)
	s.Do("POST /api/setup/start", `{}`).Refuses(409, "SETUP_AUTH_REQUIRED", "npm install")
	s.Do("PUT "+codexAuth+"/key", `{"apiKey":"sk-1"}`).Refuses(502, "HARNESS_MISSING", "npm install")
	s.Do("GET /api/harness-auth/nobody", nil).Refuses(400, "HARNESS_AUTH_HARNESS_INVALID", "claude")
	for _, key := range []any{"", "two words", "line\nPATH=x", "鍵", strings.Repeat("k", 4001), 7} {
		s.Do("PUT "+claudeAuth+"/key", systest.Object{"apiKey": key}).Refuses(400, "HARNESS_AUTH_KEY_INVALID")
	}

	s.Do("POST /api/setup/skip", nil).Has(200).Is(`{"phase":"ready", "complete":true, "guideBotId":null}`)
	s.Get("/api/bots").Is(`{"bots":[]}`)
	s.Get("/api/setup").Is(`{"phase":"ready", "complete":true}`)

	file := filepath.Join(s.Root, "shared", "onboarding.json")
	systest.WriteFile(t, file, "\ufeff{\"Harness\":\" Codex\",\r\n\"guideBotId\":null, \"authSession\":null, \"started\":true, \"complete\":false}\r\n")
	s.Get("/api/setup").Is(`{"phase":"ready", "harness":"codex", "complete":false}`)
	systest.WriteFile(t, file, `{"harness":"codex."}`)
	s.Do("GET /api/setup", nil).Refuses(409, "SETUP_FILE_INVALID", "onboarding.json", "harness must be")
	systest.WriteFile(t, file, "{\n\"started\":yes}")
	s.Do("POST /api/setup/skip", nil).Refuses(409, "SETUP_FILE_INVALID", "onboarding.json", "2")

	// A team that was made without the guide counts as set up.
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	s.CreateBot("Mio", "claude")
	s.Get("/api/setup").Is(`{"phase":"ready", "harness":null, "guideBotId":null, "complete":true}`)
}
