package chats_test

import (
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestBothStreamsFollowATurn(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		plain, detail := s.Events(), s.DetailEvents()
		if kind, cache := plain.Header.Get("Content-Type"), plain.Header.Get("Cache-Control"); kind != "text/event-stream" || cache != "no-cache, no-transform" {
			t.Errorf("the stream's headers are %v", plain.Header)
		}

		id := bot.Send("[[say One two three.]] [[hold work]]").Text("delivery_id")

		plain.Await("messages", `{"at":"<time>"}`)
		running := detail.Await("item", `{"kind":"bots", "id":%q, "item":{"id":%q, "delivery":"running"}}`, bot.ID, id)
		for rest := "One two three."; rest != ""; {
			text := detail.Await("delta", `{"botId":%q}`, bot.ID).Text("text")
			if !strings.HasPrefix(rest, text) {
				t.Fatalf("the live text goes on with %q, want %q", text, rest)
			}
			rest = rest[len(text):]
		}
		s.Model.Release("work")
		answer := detail.Await("item", `{"item":{"kind":"message", "direction":"incoming"}}`)
		bot.ChatIs("owner: *", "bot: One two three.")
		answer.At("item").Is(string(bot.Items()[1].Raw))

		// A client that was cut off gets what it missed.
		resumed := s.DetailEvents("Last-Event-ID: " + running.ID)
		resumed.Await("item", `{"item":{"id":%q}}`, answer.Text("item.id"))
		s.DetailEvents("Last-Event-ID: "+running.ID).Await("item", `{"item":{"id":%q, "delivery":"delivered"}}`, id)

		for _, event := range plain.Seen {
			if event.ID != "" {
				t.Errorf("the plain stream has the id %q", event.ID)
			}
		}
	})
}

func TestBothStreamsAnnounceEdits(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")

	for _, edit := range []struct{ request, body, changed string }{
		{"PATCH " + bot.Path, `{"name":"Ren"}`, `{"kind":"bots", "id":"` + bot.ID + `"}`},
		{"PATCH /api/owner", `{"name":"Owner"}`, `{"kind":"owner"}`},
		{"PUT /api/user-rules", `{"text":"Be brief."}`, `{"kind":"user-rules"}`},
	} {
		plain, detail := s.Events(), s.DetailEvents()
		s.Do(edit.request, edit.body).Has(200)
		plain.Await("messages", `{"at":"<time>"}`)
		detail.Await("changed", edit.changed)
	}
	plain := s.Events()
	s.Do("POST /api/setup/skip", nil).Has(200)
	plain.Await("messages", `{"type":"setup"}`)
	s.OpenStream("/api/events?detail=1", "Last-Event-ID: nonsense").Await("resync", `{}`)
}
