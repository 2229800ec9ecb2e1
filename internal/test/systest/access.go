package systest

import (
	"net/http"
	"strings"
)

// Allow allows the bot's open approval with this title, once there is one.
func (b *Bot) Allow(title string) {
	b.server.tb.Helper()
	id := b.AwaitItem(`{"card":{"status":"open", "kind":"approval", "title":%q}}`, title).Text("id")
	b.server.Do("POST /api/cards/"+id+"/answer", `{"choice":"allow"}`).Has(http.StatusOK)
}

// CallAllowed calls a tool that needs a card, allows that, and gives the tool's result.
func (b *Bot) CallAllowed(tool string, arguments Object) JSON {
	b.server.tb.Helper()
	b.AwaitIdle() // The end of a turn would withdraw the card.
	result := b.Seat().Begin(tool, arguments)
	b.Allow(tool)
	text := result()
	if !strings.HasPrefix(text, "{") {
		b.server.tb.Fatalf("%s %v failed: %s", tool, arguments, text)
	}
	return JSON{Raw: []byte(text), tb: b.server.tb, source: tool}
}
