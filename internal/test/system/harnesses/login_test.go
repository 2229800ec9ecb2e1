package harnesses_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
)

const (
	claudeAuth = "/api/harness-auth/claude"
	codexAuth  = "/api/harness-auth/codex"
)

func awaitAuth(t *testing.T, s *systest.Server, path, shape string) {
	t.Helper()
	systest.Eventually(t, func() error { return s.Get(path).At("auth").Fits("%s", shape) })
}

// credentialOf asks a bot something, and gives the key or token with which its CLI called the model.
func credentialOf(s *systest.Server, bot *systest.Bot, text string) string {
	bot.Ask(text)
	header := s.AwaitRequest(text).Header
	return header.Get("X-Api-Key") + header.Get("X-Goog-Api-Key") + strings.TrimPrefix(header.Get("Authorization"), "Bearer ")
}

func TestClaudeCodeSignsInWithAPastedCodeOrAKeyAndItsBotsFollow(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.SignOut()
	s.Start()
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	mio.Post(`{"message":"hello"}`).Refuses(500, "HARNESS_LOGGED_OUT")
	ren.Post(`{"message":"hello"}`).Refuses(500, "HARNESS_LOGGED_OUT")
	s.Get("/api/notices").Is(`{"notices":[{"code":"HARNESS_LOGGED_OUT", "topic":"harness/claude"}]}`)
	s.Get("/api/harness-auth").At("harnesses.0").Is(`{"id":"claude", "name":"Claude", "members":2, "startWarning":null, "refused":true}`)
	s.Get(claudeAuth).Is(`{"harness":"claude", "auth":{"status":"blocked", "url":null, "user_code":null, "input_required":false,
		"message":"Claude Code is not signed in."}}`)
	s.Do("POST "+claudeAuth+"/input", `{"text":"early"}`).Refuses(409, "HARNESS_AUTH_NOT_RUNNING")

	const asking = `{"status":"blocked", "url":"https://claude.ai/oauth/authorize?*", "user_code":null, "input_required":true}`
	url := s.Do("POST "+claudeAuth+"/start", nil).Has(200).Text("auth.url")
	s.Do("POST "+claudeAuth+"/start", nil).Has(200).Is(`{"auth":{"url":%q}}`, url)
	awaitAuth(t, s, claudeAuth, asking)
	for _, body := range []string{`{}`, `{"text":"a", "key":"Enter"}`, `{"text":"a\nb"}`, `{"text":" "}`, `{"text":7}`, `{"key":"C-c"}`} {
		s.Do("POST "+claudeAuth+"/input", body).Refuses(400, "HARNESS_AUTH_INPUT_INVALID")
	}
	s.Do("POST "+claudeAuth+"/input", `{"text":"half"}`).Has(200)
	awaitAuth(t, s, claudeAuth, `{"status":"blocked", "input_required":true, "message":"*full code*"}`)
	s.Do("POST "+claudeAuth+"/input", `{"text":"wrong#state"}`).Has(200)
	awaitAuth(t, s, claudeAuth, `{"status":"failed", "url":null, "message":"*wasn't accepted*"}`)

	// A key, as it comes off a clipboard.
	const key = "sk-ant-first-0123456789"
	s.Do("PUT "+claudeAuth+"/key", systest.Object{"apiKey": "\ufeff " + key + "\r\n"}).Has(200).Is(`{"auth":{"status":"authenticated"}}`)
	s.Get("/api/notices").Is(`{"notices":[]}`)
	if got := credentialOf(s, mio, "with the key"); got != key {
		t.Errorf("the model was called with %q", got)
	}
	onlyFileWith(t, s, key, filepath.Join(s.Root, "state", "api-keys", "claude"))

	// The login takes the key's place, in the same conversation, with nobody polling.
	s.Do("POST "+claudeAuth+"/start", nil).Has(200)
	awaitAuth(t, s, claudeAuth, asking)
	s.Do("POST "+claudeAuth+"/input", systest.Object{"text": " " + scripted.ClaudeCode + "\n"}).Has(200)
	mio.AwaitSummary(`{"online":false}`)
	s.Get("/api/harness-auth").At("harnesses.0").Is(`{"hasKey":false, "refused":false}`)
	if got := credentialOf(s, mio, "with the login"); got != scripted.ClaudeToken {
		t.Errorf("the model was called with %q", got)
	}
	if !strings.Contains(s.AwaitRequest("with the login").Text(), "echo: with the key") {
		t.Error("the conversation was lost")
	}

	// A login can be revoked and still look valid.
	mio.Send("[[error 401]]")
	mio.AwaitIdle()
	s.Get("/api/notices").Is(`{"notices":[{"topic":"harness/claude", "message":"*Settings, AI sign-in*"}]}`)
	s.Get("/api/harness-auth").At("harnesses.0").Is(`{"refused":true}`)
}

func TestCodexSignsInWithADeviceCodeOrAKeyAndSeesNoOtherKey(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	provider := s.SignOut()
	s.Flags = []string{"--permissions", "auto"}
	s.Start()
	bot := s.CreateBot("Mio", "codex")
	s.Get("/api/harness-auth").At("harnesses.1").Is(`{"id":"codex", "name":"Codex", "members":1, "startWarning":"*sign Codex out*"}`)
	start := func() {
		s.Do("POST "+codexAuth+"/start", nil).Has(200)
		awaitAuth(t, s, codexAuth, `{"status":"waiting", "url":"https://auth.openai.com/codex/device", "user_code":"`+scripted.DeviceCode+`", "input_required":false}`)
	}

	start()
	provider.Deny()
	awaitAuth(t, s, codexAuth, `{"status":"failed", "message":"*401*"}`)
	start()
	provider.Approve()
	awaitAuth(t, s, codexAuth, `{"status":"authenticated"}`)
	if got := credentialOf(s, bot, "with the login"); !strings.HasPrefix(got, "eyJ") {
		t.Errorf("the model was called with %q", got)
	}

	const key = "sk-openai-0123456789"
	s.Do("PUT "+claudeAuth+"/key", `{"apiKey":"sk-ant-other"}`).Has(200)
	s.Do("PUT "+codexAuth+"/key", systest.Object{"apiKey": key}).Has(200).Is(`{"auth":{"status":"authenticated"}}`)
	if got := credentialOf(s, bot, "with the key"); got != key {
		t.Errorf("the model was called with %q", got)
	}
	onlyFileWith(t, s, key, filepath.Join(s.Home, ".codex", "auth.json"), filepath.Join(bot.Home(), ".codex", "auth.json"))
	if answer := bot.Ask("[[sh echo key=${ANTHROPIC_API_KEY:-none}]]"); !strings.Contains(answer, "key=none") {
		t.Errorf("Codex's shell says %q", answer)
	}
	s.Do("DELETE "+claudeAuth+"/key", nil).Has(200).Is(`{"auth":{"status":"blocked"}}`)

	// What the warning is about. And neither a cancel nor a crash leaves a login running.
	start()
	process := awaitLoginProcess(t, s)
	s.Do("POST "+codexAuth+"/cancel", nil).Has(200).Is(`{"harness":"codex", "auth":null}`)
	systest.Eventually(t, func() error { return systest.Ended(t, process) })
	s.Get(codexAuth).Is(`{"auth":{"status":"blocked"}}`)
	start()
	process = awaitLoginProcess(t, s)
	s.AwaitReady("deliverd", s.SignalDaemon("deliverd", syscall.SIGKILL).PID)
	systest.Eventually(t, func() error { return systest.Ended(t, process) })
}

func TestGeminiCLITakesAKeyAndHasNoLoginToRelay(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.InstallGemini()
	s.SignOut()
	s.Start()
	const geminiAuth, key = "/api/harness-auth/gemini", "gemini-key-0123456789"
	s.Get("/api/harness-auth").Is(`{
		"harnesses":[{"id":"claude"}, {"id":"codex"}, {"id":"grok", "startWarning":"*"}, {"id":"cursor", "startWarning":null, "installed":false}],
		"otherHarnesses":[{"id":"gemini", "installed":true, "takesKey":true}, {"id":"opencode", "takesKey":false}]}`)
	s.Do("PUT /api/harness-auth/opencode/key", `{"apiKey":"k"}`).Refuses(400, "HARNESS_AUTH_KEY_INVALID", "takes no API key")

	s.Do("POST /api/setup/harness", `{"harness":"gemini"}`).Has(200).Is(`{"auth":{"status":"blocked", "url":null}}`)
	s.Do("POST "+geminiAuth+"/start", nil).Refuses(409, "HARNESS_AUTH_RELOGIN_UNSUPPORTED", "terminal")
	s.Do("PUT "+geminiAuth+"/key", systest.Object{"apiKey": key}).Has(200).Is(`{"auth":{"status":"authenticated"}}`)
	if got := credentialOf(s, s.Bot("bot-guide"), "with the key"); got != key {
		t.Errorf("the model was called with %q", got)
	}
}

func TestALoginGoesThroughAitermWhereThatRunsTheBots(t *testing.T) {
	t.Parallel()
	s := systest.StartOnAiterm(t)
	s.TroubleAiterm("logged-out", "")
	s.Do("POST /api/setup/harness", `{"harness":"claude"}`).Has(200).Is(`{"auth":{"status":"blocked",
		"url":"https://example.com/device", "user_code":"ABCD-1234", "input_required":true, "text_only":"<absent>"}}`)
	s.Do("POST /api/setup/auth/input", `{"key":"Down"}`).Has(200).Is(`{"auth":{"status":"blocked"}}`)
	s.Do("POST /api/setup/auth/input", `{"text":"open sesame"}`).Has(200).Is(`{"auth":{"status":"authenticated"}}`)
	s.Do("POST /api/setup/start", `{}`).Has(200)
	guide := s.Bot("bot-guide")
	guide.ChatIs("bot: echo: *greet them*")
	s.Get(guide.Path).Is(`{"bot":{"driver":"aiterm"}}`)

	s.TroubleAiterm("without", "agent_auth.relogin")
	s.Do("POST "+claudeAuth+"/start", nil).Refuses(409, "HARNESS_AUTH_RELOGIN_UNSUPPORTED", "auth login")

	s.Do("PUT "+claudeAuth+"/key", `{"apiKey":"sk-ant-direct"}`).Has(200)
	if got := credentialOf(s, guide, "with the key"); got != "sk-ant-direct" {
		t.Errorf("the model was called with %q", got)
	}
	s.Get(guide.Path).Is(`{"bot":{"driver":"direct"}}`)
}

func awaitLoginProcess(t *testing.T, s *systest.Server) systest.Process {
	t.Helper()
	return s.AwaitDescendant(filepath.Join(filepath.SplitList(s.Path)[0], "codex") + " login --device-auth")
}

// onlyFileWith checks that a secret is only in these private files, and in no log, database or answer.
func onlyFileWith(t *testing.T, s *systest.Server, secret string, want ...string) {
	t.Helper()
	if holders := filesWith(s.Root, secret); !slices.Equal(holders, want) {
		t.Errorf("the key is in %v", holders)
	}
	for _, path := range want {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
	for _, path := range []string{"/api/harness-auth", claudeAuth, codexAuth, "/api/setup"} {
		if strings.Contains(string(s.Get(path).Raw), secret) {
			t.Errorf("%s gives the key", path)
		}
	}
}
