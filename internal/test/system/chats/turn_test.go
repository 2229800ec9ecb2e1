package chats_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestInterimWordsShowButThoughtsAndEmptyAnswersDoNot(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Send("[[think A secret thought.]] [[say Let me look.]] [[sh true]] [[hold work]] [[say Found it.]]")
		bot.AwaitItem(`{"kind":"interim", "direction":"incoming", "id":"<uuid>", "at":"<time>", "message":"Let me look.",
			"image":false, "delivery":"delivered"}`)
		s.Model.Release("work")
		bot.ChatIs("owner: *", "interim: Let me look.", "bot: Found it.")

		// The only bubble is the answer to the reminder that follows.
		bot.Send("[[say ]]")
		bot.ChatIs("owner: *", "interim: Let me look.", "bot: Found it.", "owner: [[say ]]", "bot: echo: The owner saw nothing*")
	})
}

func TestAMessageDuringAToolCallIsFoldedIntoTheTurn(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		gate := systest.NewGate(t)
		first := bot.Send("[[sh " + gate.Command + "]]").Text("delivery_id")
		gate.Await()

		second := bot.Post(systest.Object{"message": "and this", "image": systest.PNG(1)}).Has(200).Is(`{"delivery":"steered"}`).Text("delivery_id")
		gate.Open()

		bot.ChatIs("owner: [[sh *", "owner: and this", "bot: echo: and this")
		bot.Items()[2].Is(`{"answers":[%q, %q]}`, first, second)
		if s.AwaitRequest("and this").Images != 1 {
			t.Error("the steered message lost its image")
		}
	})
}

func TestAMessageDuringTheLastWordsLosesAndDoublesNoAnswer(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		bot.Send("[[say First answer.]] [[hold work]]")
		s.AwaitHold("work")

		bot.Send("and this").Is(`{"delivery":"steered"}`)
		s.Model.Release("work")

		bot.AwaitIdle()
		// Claude Code runs the message as the next turn, and Codex folds it in.
		said := slices.DeleteFunc(bot.Chat(), func(line string) bool { return strings.HasPrefix(line, "owner: ") })
		// If Codex has not read the first answer yet, it abandons that reply and asks the model again with both messages.
		abandoned := bot.Harness == "codex" && len(s.AwaitRequest("and this").Prompts) == 2
		if abandoned && slices.Equal(said, []string{"bot: echo: and this"}) {
			return
		}
		if len(said) != 2 || !strings.HasSuffix(said[0], ": First answer.") || said[1] != "bot: echo: and this" {
			t.Errorf("the chat is %q", bot.Chat())
		}
	})
}

func TestEveryMessageOfABurstIsAnsweredExactlyOnce(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		// Sent without a pause, messages land at every point of a turn: its start, its middle and its end.
		random := rand.New(rand.NewPCG(1, 2))
		scripts := []string{"", "", "[[say Working.]] [[sh true]] [[say Done.]]", "[[think Hm.]] [[tool get_self]]"}
		var sent []string
		for i := range 40 {
			sent = append(sent, bot.Send(fmt.Sprintf("number %d. %s", i, scripts[random.IntN(len(scripts))])).Text("delivery_id"))
			if random.IntN(8) == 0 {
				bot.AwaitIdle()
			}
		}
		bot.AwaitIdle()

		var answered []string
		for _, raw := range bot.Items() {
			var item struct{ Answers []string }
			raw.Is(`{"delivery":"delivered"}`).Decode(&item)
			answered = append(answered, item.Answers...)
		}
		if !slices.Equal(answered, sent) {
			t.Errorf("answered\n%v\nof\n%v\nin %q", answered, sent, bot.Chat())
		}
		conversation := s.AwaitRequest("number 39.").Text()
		for i := range sent {
			if times := strings.Count(conversation, fmt.Sprintf("\">\nnumber %d.", i)); times != 1 {
				t.Errorf("the model got message %d %d times", i, times)
			}
		}
	})
}

func TestATurnThatTheCLIStartsByItselfShowsInTheChat(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude") // Codex starts none when a background command ends.
	gate := systest.NewGate(t)
	bot.Ask(`[[tool Bash {"command":"` + gate.Command + `", "description":"long job", "run_in_background":true}]] [[say Started.]]`)

	gate.Open()

	bot.AwaitItem(`{"message":"echo: *long job*"}`)
	bot.ChatIs("owner: *", "bot: Started.", "*: echo: *long job*")
	bot.Send("hello")
	bot.ChatIs("owner: *", "bot: Started.", "*: echo: *long job*", "owner: hello", "bot: echo: hello")
}

func TestAnErrorOfTheCLIFailsTheDeliveryAndIsNoAnswer(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, _ *systest.Server, bot *systest.Bot) {
		var chat []string
		for _, c := range [][2]string{{"500", "AITERM_TURN_ERROR"}, {"429", "AITERM_TURN_RATE_LIMITED"}, {"401", "HARNESS_LOGGED_OUT"}} {
			bot.Send("[[error " + c[0] + "]]")
			chat = append(chat, "owner (failed "+c[1]+"): [[error "+c[0]+"]]", "error "+c[1]+": * *")
			bot.ChatIs(chat...)
		}
		bot.Send("hello")
		bot.ChatIs(append(chat, "owner: hello", "bot: echo: hello")...)
	})
}

func TestACLIThatDiesInATurnFailsTheDeliveryWhichCanBeSentAgain(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		id := bot.Send("[[hold work]] [[say Done.]]").Text("delivery_id")
		s.AwaitHold("work")

		bot.KillCLI()

		bot.ChatIs("owner (failed HARNESS_EXITED): *", "error HARNESS_EXITED: *")
		s.Model.Release("work")
		s.Do("POST "+bot.Path+"/messages/"+id+"/resend", nil).Has(200).Is(`{"delivery":"running"}`)
		bot.ChatIs("owner (failed HARNESS_EXITED): *", "error HARNESS_EXITED: *", "owner: [[hold work]] [[say Done.]]", "bot: Done.")
	})
}
