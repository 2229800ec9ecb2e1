package chats_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
)

// lastRequest checks what the model was last sent: by which API, and with which texts anywhere in it.
func lastRequest(t *testing.T, s *systest.Server, api string, texts ...string) *scripted.Request {
	t.Helper()
	requests := s.Model.Requests()
	last := requests[len(requests)-1]
	if last.API != api {
		t.Errorf("%q went to the API %s, want %s", last.Prompt(), last.API, api)
	}
	for _, text := range texts {
		if !strings.Contains(string(last.Body), text) {
			t.Errorf("the request for %q lacks %q", last.Prompt(), text)
		}
	}
	return last
}

const notNew = "This is not new"

func TestABotCarriesOnWithItsFallbackAndReturnsKnowingWhatWasSaid(t *testing.T) {
	t.Parallel()
	for own, c := range map[string]struct{ model, api, other, otherAPI string }{
		"claude": {model: "sonnet", api: "messages", other: "codex", otherAPI: "responses"},
		"codex":  {model: "gpt-6.3-astra", api: "responses", other: "claude", otherAPI: "messages"},
	} {
		t.Run(own, func(t *testing.T) {
			t.Parallel()
			s := startSubscribed(t)
			bot := s.CreateBot("Mio", own)
			// Gemini CLI is not installed, so it is passed over.
			bot.Update(systest.Object{"fallbacks": []systest.Object{{"harness": "gemini"}, {"harness": c.other}}})
			project := systest.RepositoryOf(t, map[string]string{"CLAUDE.md": "Indent with tabs."})
			bot.Update(systest.Object{"project": project})
			bot.Ask("first")

			s.Model.SpendModel(c.model, time.Now().Add(time.Hour))
			bot.Ask("work")
			lastRequest(t, s, c.otherAPI, "echo: first", notNew, "Indent with tabs.")
			s.Get(bot.Path+"/context").Is(`{"fallback":{"harness":%q}}`, c.other)
			bot.Summary().Is(`{"limitedUntil":"<absent>"}`)
			s.Run("restart", "deliverd")
			bot.Ask("meanwhile")
			if told := lastRequest(t, s, c.otherAPI).Input; strings.Contains(told, notNew) {
				t.Errorf("a message during the limit was first tried on the spent CLI: %q", told)
			}

			s.Model.SpendModel(c.model, time.Time{})
			s.Do("DELETE /api/usage/limits/"+own, nil).Has(http.StatusOK)
			bot.Ask("afterwards")
			told := lastRequest(t, s, c.api, "echo: first", "Indent with tabs.").Input
			if !strings.Contains(told, "echo: work") || !strings.Contains(told, "echo: meanwhile") {
				t.Errorf("on its return the bot was told %q", told)
			}
			bot.Ask("last")
			if again := lastRequest(t, s, c.api).Input; strings.Contains(again, "meanwhile") {
				t.Errorf("the bot was told twice: %q", again)
			}
			bot.ChatIs("owner: first", "bot: echo: first",
				"owner: work", "error CONVERSATION_FALLBACK_LIMIT: * is at its limit. Carrying on with *", "bot: echo: work",
				"owner: meanwhile", "bot: echo: meanwhile",
				"owner: afterwards", "error CONVERSATION_FALLBACK_ENDED: Back on *", "bot: echo: afterwards",
				"owner: last", "bot: echo: last")
			s.Get(bot.Path + "/context").Is(`{"fallback":"<absent>"}`)
		})
	}
}

func TestAnotherModelOfTheSameCLIKeepsTheConversationWhenTheProviderIsDown(t *testing.T) {
	models := map[string][2]string{"claude": {"opus", "sonnet"}, "codex": {"gpt-5.5", "gpt-6.3-astra"}}
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		harness := s.Get(bot.Path).Text("bot.harness")
		own, fallback := models[harness][0], models[harness][1]
		bot.Update(systest.Object{"model": own, "fallbacks": []systest.Object{{"harness": harness, "model": fallback}}})
		bot.Ask("first")

		bot.Send("[[error 500 1]] [[say Done.]]")
		bot.AwaitItem(`{"message":"Done."}`)
		bot.KillCLI()
		bot.AwaitSummary(`{"online":false}`)
		bot.Ask("second")
		second := s.AwaitRequest("second")
		if !strings.Contains(second.Model, fallback) {
			t.Errorf("the model is %s, want %s", second.Model, fallback)
		}
		systest.HeardInOrder(t, second, "first", "second")

		// With every model down, a message fails and does not go round.
		bot.Send("[[error 500]]")
		bot.ChatIs("owner: first", "bot: echo: first",
			"owner: [[error 500 1]]*", "error CONVERSATION_FALLBACK_DOWN: *", "bot: Done.", "owner: second", "bot: echo: second",
			"owner (failed AITERM_TURN_ERROR): [[error 500]]", "error AITERM_TURN_ERROR: *")
	})
}

func TestAMessageThatALimitCutOffFollowsItsBotToAnotherCLIOnce(t *testing.T) {
	t.Parallel()
	s := startSubscribed(t)
	byHand, resent, waiting := s.CreateBot("Hand", "claude"), s.CreateBot("Resent", "claude"), s.CreateBot("Waiting", "claude")
	const continueOn = "POST /api/usage/limits/claude/continue"
	s.Do(continueOn, `{"on":"codex"}`).Refuses(http.StatusNotFound, "USAGE_LIMIT_NOT_FOUND")
	meetLimit := func(bot *systest.Bot, text string) string {
		s.Model.SpendPlan(time.Now().Add(time.Hour))
		defer s.Model.SpendPlan(time.Time{})
		bot.Send(text)
		return bot.AwaitItem(`{"message":%q, "delivery":"failed"}`, text).Text("id")
	}

	meetLimit(byHand, "fix it")
	byHand.Update(systest.Object{"harness": "codex"})
	byHand.AwaitItem(`{"message":"echo: fix it"}`)
	lastRequest(t, s, "responses", notNew)
	s.Do("DELETE /api/usage/limits/claude", nil).Has(http.StatusOK)

	s.Do("POST "+resent.Path+"/messages/"+meetLimit(resent, "test it")+"/resend", nil)
	waiting.Send("later").Is(`{"delivery":"queued"}`)
	if waiting.Summary().Text("limitedUntil") == "" {
		t.Error("a bot that waits is not shown as at its limit")
	}
	s.Do(continueOn, `{"on":"claude"}`).Refuses(http.StatusBadRequest, "USAGE_CONTINUE_INVALID")
	s.Do(continueOn, `{"on":"codex"}`).Has(http.StatusOK)
	waiting.AwaitItem(`{"message":"echo: later", "via":"codex"}`)
	waiting.Summary().Is(`{"limitedUntil":"<absent>"}`)
	resent.AwaitItem(`{"message":"echo: test it", "via":"codex"}`)
	resent.AwaitIdle()
	if asked := s.TimesAsked("test it"); asked != 1 {
		t.Errorf("the message was answered %d times, want once", asked)
	}
	s.Get(waiting.Path).Is(`{"bot":{"harness":"claude", "fallbacks":[]}}`)

	s.Do("DELETE /api/usage/limits/claude", nil).Has(http.StatusOK)
	waiting.Ask("home")
	lastRequest(t, s, "messages", "echo: later")
	s.Get("/api/usage").Is(`{"subscriptions":[{"harness":"claude", "continueOn":"<absent>"}]}`)

	for _, bad := range []string{
		`"codex"`, `[{}]`, `[{"harness":"nothing"}]`, `[{"harness":"codex", "model":"--flag"}]`, `[{"harness":"codex"}, {"harness":" Codex"}]`,
	} {
		s.Do("PATCH "+waiting.Path, `{"name":"Renamed", "fallbacks":`+bad+`}`).Refuses(http.StatusBadRequest, "BOT_FALLBACKS_INVALID")
	}
	s.Get(waiting.Path).Is(`{"bot":{"name":"Waiting"}}`)
}

func TestAConversationSaysHowFullItIsAndIsCompactedBetweenTurns(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		compact := func() systest.JSON { return s.Do("POST "+bot.Path+"/compact", nil).Has(http.StatusOK) }
		compact().Is(`{"tokens":0, "compacting":false}`)
		bot.Ask("/compact")
		bot.KillCLI()
		bot.AwaitSummary(`{"online":false}`)
		var full struct{ Tokens, Limit int }
		s.Get(bot.Path + "/context").Decode(&full)
		if full.Tokens != scripted.InputTokens+scripted.OutputTokens || full.Limit < 100_000 {
			t.Errorf("the context is %+v", full)
		}
		bot.Summary().Is(`{"online":false}`)

		compact()
		bot.AwaitItem(`{"reason":"CONVERSATION_COMPACTED"}`)
		requests := len(s.Model.Requests())
		compact().Is(`{"compacting":false, "limit":%d}`, full.Limit)
		if more := len(s.Model.Requests()) - requests; more > 0 {
			t.Errorf("compacting twice made %d more requests", more)
		}

		bot.KillCLI()
		bot.AwaitSummary(`{"online":false}`)
		bot.Send("[[hold work]] [[say Done.]]")
		s.AwaitHold("work")
		compact().Is(`{"compacting":true}`)
		s.Model.Release("work")
		systest.Eventually(t, func() error { return s.Get(bot.Path + "/context").Fits(`{"compacting":false}`) })
		bot.ChatIs("owner: /compact", "bot: echo: /compact", "error CONVERSATION_COMPACTED: *",
			"owner: [[hold*", "bot: Done.", "error CONVERSATION_COMPACTED: *")

		s.Do("POST "+bot.Path+"/restart", nil)
		s.Get(bot.Path + "/context").Is(`{"tokens":0}`)
	})
}
