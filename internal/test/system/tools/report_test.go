package tools_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"bellteam/internal/test/jevtest"
	"bellteam/internal/test/systest"
)

func TestATurnThatToldTheOwnerNothingGetsOneReminder(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "codex")
	bot.Send("[[error 500]]")
	bot.AwaitIdle()
	bot.Send("[[say ]]")
	bot.ChatIs("owner (failed *): *", "error *", "owner: *", "bot: echo: The owner saw nothing*")

	// A reminder that is answered with silence is the end of it.
	s.Model.Alias(s.AwaitRequest("The owner saw nothing").Prompt(), "[[say ]]")
	bot.Send("[[say ]]")
	bot.AwaitIdle()
	turns := map[string]int{}
	for _, row := range s.Get("/api/usage").List("rows") {
		var count int
		row.At("turns").Decode(&count)
		turns[row.Text("cause")] += count
	}
	if turns["owner"] != 3 || turns["report"] != 2 {
		t.Errorf("the turns by cause are %v, want 3 of the owner's and 2 reminders", turns)
	}

	s.SetControl(`{"paused":true}`)
	bot.Send("[[say ]]")
	s.AwaitQueue(`{"context":"report", "reason":"PAUSED"}`)
	s.Do("DELETE /api/queue/"+s.Get("/api/queue").Text("items.0.id"), nil).Has(http.StatusOK)
	s.AwaitQueue(``)
}

func TestJevFindsTalkWithMembersThatWasLeftOut(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	s.Flags = []string{"--permissions", "auto"}
	jev := s.StandInForJev()
	s.Start()
	s.Do("PATCH /api/settings/routing", systest.Object{"enabled": true, "values": systest.Object{"apiKey": jevtest.Key}}).Has(http.StatusOK)
	bot, peer := s.CreateBot("Mio", "claude"), s.CreateBot("Peer", "claude")
	judged := func(outcome, substance float64) jevtest.Reply {
		return jevtest.Raw(http.StatusOK, fmt.Sprintf(`{"answers":{"outcome":{"noul":%v}, "substance":{"noul":%v}}}`, outcome, substance))
	}

	// Checks are made in order, so each reminder also shows that the turns before it got none.
	for i, reply := range []jevtest.Reply{judged(0.35, 0.5), jevtest.Raw(http.StatusOK, "{"), judged(0.34, 1), judged(1, 0.49)} {
		jev.Set(reply)
		bot.Ask("[[say Asking.]] " + systest.Tell(peer, "It is Tuesday.") + " [[say Sent.]]")
		systest.Eventually(t, func() error {
			reminders := s.TimesAsked("In your last turn you told Peer something that the owner has not heard. Tell the owner now, briefly and in your own words.")
			if asked := len(jev.Requests()); asked != i+1 || reminders != max(0, i-1) {
				return fmt.Errorf("Jev was asked %d times, and there were %d reminders", asked, reminders)
			}
			return nil
		})
		bot.AwaitIdle()
	}
	var state any
	_ = json.Unmarshal(jev.Requests()[0].State, &state)
	const want = "map[member_messages:[map[text:It is Tuesday. to:Peer]] owner_view:map[final_message:Sent. messages_to_owner:[Sent.] progress_notes:[Asking.]]]"
	if got := fmt.Sprint(state); got != want {
		t.Errorf("Jev was shown %s, want %s", got, want)
	}
}
