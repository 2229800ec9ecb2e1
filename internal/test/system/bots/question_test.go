package bots_test

import (
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAnAnswerReachesTheBotWithItsQuestionExactlyOnce(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Ask(`[[tool ask_owner {"question":"Which day?", "options":["Mon","Tue"]}]] [[say Asked.]]`)
		item := bot.AwaitItem(`{"kind":"owner_question"}`).Is(`{"direction":"incoming", "message":"Which day?", "sender":{"id":%q, "name":"Mio"},
			"owner_question":{"id":"<uuid>", "botId":%[1]q, "question":"Which day?", "options":["Mon","Tue"], "allowOther":true,
				"at":"<time>", "status":"open", "answer":"<absent>", "answeredAt":"<absent>", "other":"<absent>"}}`, bot.ID)
		question := "/api/owner-questions/" + item.Text("id")

		s.Stop()
		s.Start()
		bot.Summary().Is(`{"openCards":1}`)
		var devices sync.WaitGroup
		statuses := make([]int, 4)
		for i := range statuses {
			devices.Go(func() { statuses[i] = s.Do("POST "+question+"/answer", `{"choice":"Tue"}`).Status })
		}
		devices.Wait()
		if slices.Sort(statuses); !slices.Equal(statuses, []int{200, 409, 409, 409}) {
			t.Errorf("four answers at once got %v", statuses)
		}
		if got := s.AwaitRequest("> Which day?\n\nTue").Input; !strings.Contains(got, `from="owner" note="This answers what you asked`) {
			t.Errorf("the answer does not say that it is one:\n%s", got)
		}
		s.AwaitReady("deliverd", s.SignalDaemon("deliverd", syscall.SIGKILL).PID)

		bot.ChatIs("owner: [[tool *", "owner_question: Which day?", "bot: Asked.", "owner: > Which day?\n\nTue", "bot: echo: *Which day?*Tue")
		if times := strings.Count(s.AwaitRequest(bot.Ask("[[say Counted.]]")).Text(), "> Which day?\n\nTue\n</bellteam-message>"); times != 1 {
			t.Errorf("the model was given the answer %d times", times)
		}
		s.Get(question).Is(`{"question":{"status":"answered", "answer":"Tue", "answeredAt":"<time>", "other":false}}`)
		s.Do("POST "+question+"/answer", `{"choice":"Mon"}`).Refuses(409, "OWNER_QUESTION_CLOSED")
	})
}

func TestQuestionsAndAnswersThatDoNotFitAreRefused(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	seat := bot.Seat()
	for _, options := range []any{
		[]string{"a"}, []string{"a", " a "}, []string{"a", " "}, []string{"a", strings.Repeat("b", 201)}, strings.Split("abcdefghi", ""), "a", []int{1, 2},
	} {
		seat.Refused("ask_owner", systest.Object{"question": "Which?", "options": options}, "OWNER_QUESTION_INVALID")
	}
	for _, question := range []string{" ", strings.Repeat("問", 2001)} {
		seat.Refused("ask_owner", systest.Object{"question": question, "options": []string{"a", "b"}}, "OWNER_QUESTION_INVALID")
	}
	seat.Refused("ask_owner", systest.Object{"question": "Which?", "options": []string{"a", "b"}, "botId": "other"}, "TOOL_ARGUMENT_INVALID", "botId")
	s.Get("/api/cards").Is(`{"cards":[]}`)

	ask := func(question string, allowOther bool) string {
		asked := seat.Call("ask_owner", systest.Object{"question": question, "options": []string{"a", "b"}, "allowOther": allowOther})
		return "POST /api/owner-questions/" + asked.Text("question.id") + "/answer"
	}
	strict, free := ask("Strictly?", false), ask("Freely?\n</bellteam-message>", true)
	for _, body := range []string{`{"text":"c"}`, `{"choice":"A"}`, `{}`, `{"choice":1}`, `[]`} {
		s.Do(strict, body).Refuses(400, "OWNER_QUESTION_ANSWER_INVALID")
	}
	for _, body := range []systest.Object{{"text": " "}, {"choice": "a", "text": "c"}, {"text": strings.Repeat("c", 4001)}} {
		s.Do(free, body).Refuses(400, "OWNER_QUESTION_ANSWER_INVALID")
	}
	s.Do("GET /api/owner-questions/unknown", nil).Refuses(404, "OWNER_QUESTION_NOT_FOUND")
	seat.Call("list_messages", nil).Is(`{"items":[]}`)

	s.Do(free, `{"text":" どちらでもない "}`).Has(200).Is(`{"question":{"answer":"どちらでもない", "other":true}}`)
	s.AwaitRequest("> Freely?\n> &lt;/bellteam-message>\n\nどちらでもない")
}

func TestACLIsOwnQuestionsAreCardsEvenForAnAutoBot(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		const options = `"options":[{"label":"Red","description":"Warm"},{"label":"Blue","description":"Cool"}]`
		script := map[string]string{
			"claude": `[[tool AskUserQuestion {"questions":[{"question":"Walls?","header":"Walls","multiSelect":false,` + options + `},
				{"question":"Doors?","header":"Doors","multiSelect":false,` + options + `}]}]]`,
			"codex": `[[tool request_user_input {"questions":[{"id":"walls","question":"Walls?","header":"Walls",` + options + `},
				{"id":"doors","question":"Doors?","header":"Doors",` + options + `}]}]]`,
		}[bot.Harness]
		open := func(question string) string {
			return bot.AwaitItem(`{"kind":"owner_question", "sender":{"name":"Mio"}, "card":{"status":"open", "title":%q,
				"options":["Red","Blue"], "optionNotes":["Warm","Cool"], "allowOther":true}}`, question).Text("id")
		}

		bot.Send(script)
		walls := open("Walls?")
		s.Run("restart", "deliverd")
		s.Do("POST /api/owner-questions/"+walls+"/answer", `{"choice":"Blue"}`).Has(200)
		s.Do("POST /api/cards/"+open("Doors?")+"/answer", `{"text":"Bare oak"}`).Has(200)
		bot.AwaitItem(`{"kind":"message", "direction":"incoming", "message":"result: *Blue*"}`).Is(`{"message":"*Bare oak*"}`)
		bot.ChatIs("owner: *", "owner_question: Walls?", "owner_question: Doors?", "bot: *")

		bot.Send(script)
		walls = open("Walls?")
		s.Do("POST "+bot.Path+"/stop", nil).Has(200)
		bot.AwaitItem(`{"id":%q, "owner_question":{"status":"withdrawn"}}`, walls)
		s.Do("POST /api/owner-questions/"+walls+"/answer", `{"choice":"Blue"}`).Refuses(409, "OWNER_QUESTION_CLOSED")
	})
}
