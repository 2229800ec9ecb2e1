package rooms_test

import (
	"strconv"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAMentionSignalsAndCostsNoTurn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "codex")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren})
	seat, events := mio.Seat(), s.DetailEvents()
	say := func(text string) string {
		return seat.Call("sendroommessage", systest.Object{"room": room.ID, "message": text}).Is(`{"targets":[]}`).Text("id")
	}

	id := say("@owner and @Ren, the draft is in.")
	room.Item(id).Is(`{"mentions":["user", %q], "via":"claude"}`, ren.ID)
	events.Await("changed", `{"kind":"signals"}`)
	room.Item(say("Write to me@owner.example or run `@Ren`.")).Is(`{"mentions":"<absent>"}`)
	for i := range 50 { // They crowd the post out of Ren's backlog.
		say(strconv.Itoa(i))
	}
	room.AwaitQuiet()
	s.Get("/api/bots").Is(`{"bots":[{"online":false}, {"online":false}]}`)

	s.Get("/api/signals?unread=true").Is(`{"signals":[{"id":%q, "roomId":%q, "roomName":"Desk", "sender":{"name":"Mio"},
		"message":"*the draft is in.", "at":"<time>", "read":false}]}`, id, room.ID)
	s.Do("POST /api/signals/read", systest.Object{"ids": []string{id, "unknown"}}).Has(204)
	s.Get("/api/signals?unread=true").Is(`{"signals":[]}`)
	s.Get("/api/signals").Is(`{"signals":[{"read":true}]}`)

	ren.Post(`{"message":"Good morning", "via":"Shortcuts"}`).Has(200)
	if heard := s.AwaitRequest("Good morning").Input; strings.Count(heard, "You were mentioned") != 1 || strings.Count(heard, "the draft is in") != 1 {
		t.Errorf("Ren's next delivery lacks the one note:\n%s", heard)
	}
	ren.ChatIs("owner: Good morning", "bot: echo: Good morning")
	s.Get(ren.Path + "/messages").Is(`{"items":[{"via":"shortcuts"}, {"via":"codex"}]}`)
	if turns := turnsTaken(s); turns != 1 {
		t.Errorf("%d turns were taken, want only that of the owner's message", turns)
	}

	room.Ask("@Ren can you check?").Is(`{"routing":{"responders":[%q], "method":"named"}}`, ren.ID)

	empty := s.CreateRoom("Notes", nil)
	empty.Ask("To myself, @owner").Is(`{"via":"api", "mentions":"<absent>"}`)
	empty.Post(systest.Object{"message": "Hello", "via": strings.Repeat("x", 41)}).Refuses(400, "VIA_INVALID")
	s.Do("DELETE "+room.Path, nil).Has(204)
	s.Get("/api/signals").Is(`{"signals":[]}`)
}
