package harnesses_test

import (
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/test/systest"
	"bellteam/internal/test/testenv"
)

func TestAMissingCLIFailsTheDeliveryAndWorksOnceInstalled(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	path := t.TempDir()
	s.Env = append(s.Env, "PATH="+path)
	s.Start()

	for _, harness := range systest.Harnesses {
		bot := s.CreateBot("Mio on "+harness, harness)
		bot.Post(`{"message":"hello"}`).Refuses(500, "HARNESS_MISSING", harness, "nstall")
		bot.ChatIs("owner (failed HARNESS_MISSING): hello")
		bot.Summary().Is(`{"online":false}`)
		s.Get("/api/notices").Is(`{"notices":[{"id":"*", "code":"HARNESS_MISSING", "message":"*%s*", "at":"<time>"}]}`, harness)

		if err := os.Symlink(filepath.Join(testenv.CLIs(t), harness), filepath.Join(path, harness)); err != nil {
			t.Fatal(err)
		}
		bot.Send("again")
		bot.ChatIs("owner (failed HARNESS_MISSING): hello", "owner: again", "bot: echo: again")
		s.Get("/api/notices").Is(`{"notices":[]}`)
	}
}

func TestALoggedOutCLIFailsTheDeliveryAndSaysHowToLogIn(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.SignOut()
	s.Start()

	for harness, command := range map[string]string{"claude": "claude auth login", "codex": "codex login"} {
		bot := s.CreateBot("On "+harness, harness)
		bot.Post(`{"message":"hello"}`).Refuses(500, "HARNESS_LOGGED_OUT", command, "`HOME="+s.Home+" ", "Settings, AI sign-in")
		bot.AwaitItem(`{"message":"hello", "delivery":"failed", "reason":"HARNESS_LOGGED_OUT", "reasonMessage":"*%s*"}`, command)
	}

	// The owner is told once for each CLI, however many bots use it, and not again after dismissing that.
	other := s.CreateBot("Ren", "claude")
	other.Post(`{"message":"hello"}`).Has(500)
	notices := s.Get("/api/notices").Is(`{"notices":[{"code":"HARNESS_LOGGED_OUT"}, {"code":"HARNESS_LOGGED_OUT"}]}`)
	for _, notice := range notices.List("notices") {
		s.Do("POST /api/notices/"+notice.Text("id")+"/dismiss", nil).Has(200)
	}
	other.Post(`{"message":"hello"}`).Has(500)
	s.Get("/api/notices").Is(`{"notices":[]}`)

	systest.Eventually(t, func() error {
		return s.Get("/api/diagnostics").Fits(`{"diagnostics":[{"category":"SERVER_HTTP_500", "occurrence_count":4, "diagnostic_log":"*HARNESS_LOGGED_OUT*"}]}`)
	})

	if requests := s.Model.Requests(); len(requests) > 0 {
		t.Errorf("the model got %d requests", len(requests))
	}
}
