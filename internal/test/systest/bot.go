package systest

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Harnesses are the pinned CLIs.
var Harnesses = []string{"claude", "codex"}

// EachCLI runs a test once per CLI, in parallel, each time on a new server with a bot named Mio that asks no permission.
func EachCLI(t *testing.T, test func(t *testing.T, s *Server, bot *Bot)) {
	t.Parallel()
	for _, harness := range Harnesses {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			s := Start(t, "--permissions", "auto")
			test(t, s, s.CreateBot("Mio", harness))
		})
	}
}

// A Bot is a bot as the owner's apps see it.
type Bot struct {
	ID      string
	Harness string
	Path    string // /api/bots/ID
	Dir     string

	server *Server
}

// CreateBot creates a bot, with any further fields of its profile.
func (s *Server) CreateBot(name, harness string, fields ...Object) *Bot {
	s.tb.Helper()
	profile := Object{"name": name, "harness": harness}
	for _, more := range fields {
		maps.Copy(profile, more)
	}
	return s.Bot(s.Do("POST /api/bots", profile).Has(http.StatusCreated).Text("bot.id"))
}

// Bot returns the bot with that id.
func (s *Server) Bot(id string) *Bot {
	s.tb.Helper()
	path := "/api/bots/" + id
	return &Bot{ID: id, Harness: s.Get(path).Text("bot.harness"), Path: path, Dir: filepath.Join(s.Root, "bots", id), server: s}
}

// Update edits the profile and returns the answer.
func (b *Bot) Update(fields Object) JSON {
	b.server.tb.Helper()
	return b.server.Do("PATCH "+b.Path, fields).Has(http.StatusOK)
}

// Post sends any body as the owner's message.
func (b *Bot) Post(body any, headers ...string) *Response {
	b.server.tb.Helper()
	return b.server.Do("POST "+b.Path+"/messages", body, headers...)
}

// Send sends the owner's text, which the CLI must take, and returns the receipt.
func (b *Bot) Send(text string) JSON {
	b.server.tb.Helper()
	return b.Post(Object{"message": text}).Has(http.StatusOK)
}

// Ask sends the owner's text and returns the bot's answer once the bot is idle again.
func (b *Bot) Ask(text string) string {
	b.server.tb.Helper()
	id := b.Send(text).Text("delivery_id")
	b.AwaitIdle()
	for _, item := range b.Items() {
		if item.Fits(`{"kind":"message", "answers":[%q]}`, id) == nil {
			return item.Text("message")
		}
	}
	b.server.tb.Fatalf("no answer to %.200q in\n%s", text, listing(b.Chat()))
	return ""
}

// Summary returns the bot's row of the member list.
func (b *Bot) Summary() JSON {
	b.server.tb.Helper()
	for _, row := range b.server.Get("/api/bots").List("bots") {
		if row.Text("id") == b.ID {
			return row
		}
	}
	b.server.tb.Fatalf("the member list has no %s", b.ID)
	return JSON{}
}

// AwaitSummary waits until the bot's row of the member list has the shape (see JSON.Is).
func (b *Bot) AwaitSummary(shape string, args ...any) {
	b.server.tb.Helper()
	Eventually(b.server.tb, func() error { return b.Summary().Fits(shape, args...) })
}

// AwaitIdle waits until every delivery to the bot has ended and no turn is under way.
func (b *Bot) AwaitIdle() {
	b.server.tb.Helper()
	Eventually(b.server.tb, func() error {
		if err := b.server.Get(b.Path + "/queue").Fits(`{"items":[]}`); err != nil {
			return err
		}
		return b.Summary().Fits(`{"working":false}`)
	})
}

// Items returns the newest 200 items of the bot's timeline.
func (b *Bot) Items() []JSON {
	b.server.tb.Helper()
	return b.server.Get(b.Path + "/messages?limit=200").List("items")
}

// AwaitItem returns the first item of the timeline that has the shape (see JSON.Is), once there is one.
func (b *Bot) AwaitItem(shape string, args ...any) (found JSON) {
	b.server.tb.Helper()
	Eventually(b.server.tb, func() error {
		items := b.Items()
		if i := slices.IndexFunc(items, func(item JSON) bool { return item.Fits(shape, args...) == nil }); i >= 0 {
			found = items[i]
			return nil
		}
		return fmt.Errorf("no item is like %s %v in\n%s", shape, args, listing(b.Chat()))
	})
	return found
}

// Chat returns the timeline with one line for each item:
//
//	owner: TEXT            bot: TEXT          interim: TEXT        error CODE: TEXT
//	owner (running): TEXT  to NAME: TEXT      card (open): DETAIL
//	owner (failed CODE): TEXT                 from NAME: TEXT      card (allow): DETAIL
func (b *Bot) Chat() []string {
	b.server.tb.Helper()
	var lines []string
	for _, item := range b.Items() {
		lines = append(lines, chatLine(item))
	}
	return lines
}

// ChatIs waits until the bot is idle, and checks its whole Chat. In a line, * stands for any text.
func (b *Bot) ChatIs(want ...string) {
	b.server.tb.Helper()
	b.AwaitIdle()
	if got := b.Chat(); !slices.EqualFunc(want, got, glob) {
		b.server.tb.Fatalf("the chat is\n%swant\n%s", listing(got), listing(want))
	}
}

func chatLine(raw JSON) string {
	var item struct {
		Kind, Direction, Message, Delivery, Reason, PeerName string
		Card                                                 struct{ Status, Answer, Detail string }
	}
	raw.Decode(&item)
	switch {
	case item.Kind == "card" && item.Card.Status == "answered":
		return fmt.Sprintf("card (%s): %s", item.Card.Answer, item.Card.Detail)
	case item.Kind == "card":
		return fmt.Sprintf("card (%s): %s", item.Card.Status, item.Card.Detail)
	case item.Kind == "interim" && item.Reason != "":
		return fmt.Sprintf("error %s: %s", item.Reason, item.Message)
	case item.Kind != "message" && item.Kind != "peer":
		return item.Kind + ": " + item.Message
	}
	who := map[string]string{
		"outgoing": "owner", "incoming": "bot", "sent": "to " + item.PeerName, "received": "from " + item.PeerName,
	}[item.Direction]
	if item.Delivery != "delivered" {
		who += " (" + strings.TrimSpace(item.Delivery+" "+item.Reason) + ")"
	}
	return who + ": " + item.Message
}

func listing(lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "\t%.500q\n", line)
	}
	return text.String()
}

// Tell is a script that makes a bot send a message to another.
func Tell(to *Bot, message string) string {
	return fmt.Sprintf(`[[tool sendmessage {"target":%q,"message":%q}]]`, to.ID, message)
}

// Home is the bot's own HOME.
func (b *Bot) Home() string { return filepath.Join(b.Dir, "..", "..", "homes", b.ID) }
