package systest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/test/expect"
)

// A Seat is an MCP client that calls the tools as a bot's CLI does.
type Seat struct {
	Session *mcp.ClientSession
	tb      testing.TB
}

// MCPURL returns the address of the bots' tools.
func (s *Server) MCPURL() string {
	s.tb.Helper()
	return "http://" + s.Status().Addresses.MCP + "/mcp"
}

// Seat connects to the tools as this bot.
func (b *Bot) Seat() *Seat {
	b.server.tb.Helper()
	return b.connect("")
}

// ExtraSeat connects to the tools as one of this bot's extra seats.
func (b *Bot) ExtraSeat(id string) *Seat {
	b.server.tb.Helper()
	return (&Bot{ID: id, server: b.server}).connect("")
}

// OwnerSeat connects to bellteam-owner as this bot.
func (b *Bot) OwnerSeat() *Seat {
	b.server.tb.Helper()
	return b.connect("/owner")
}

// ServerSeat connects, as this bot, to one of the MCP servers that the owner has given it.
func (b *Bot) ServerSeat(name string) *Seat {
	b.server.tb.Helper()
	return b.connect("/servers/" + name)
}

func (b *Bot) connect(path string) *Seat {
	b.server.tb.Helper()
	return Connect(b.server.tb, &mcp.StreamableClientTransport{
		Endpoint:             b.server.MCPURL() + path,
		HTTPClient:           &http.Client{Transport: asSeat{b.ID, b.server.Token}},
		DisableStandaloneSSE: true,
	})
}

// Connect is a client of any MCP server.
func Connect(tb testing.TB, transport mcp.Transport) *Seat {
	tb.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "systest", Version: "0"}, nil).Connect(Context(tb), transport, nil)
	expect.NoError(tb, err)
	tb.Cleanup(func() { _ = session.Close() })
	return &Seat{session, tb}
}

// asSeat acts as a seat, as a script with an owner's token can.
type asSeat struct{ id, token string }

func (s asSeat) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("X-Bellteam-Seat", s.id)
	request.Header.Set("Authorization", "Bearer "+s.token)
	return client.Transport.RoundTrip(request)
}

// Call returns the result of a tool, which must succeed.
func (s *Seat) Call(tool string, arguments Object) JSON {
	s.tb.Helper()
	text, failed := s.call(tool, arguments)
	if failed {
		s.tb.Fatalf("%s %v failed: %s", tool, arguments, text)
	}
	return JSON{Raw: []byte(strings.TrimPrefix(text, untrusted.Warning+"\n\n")), tb: s.tb, source: tool}
}

// Refused checks that a tool fails with that code, and with a text that holds each of the words.
func (s *Seat) Refused(tool string, arguments Object, code string, words ...string) {
	s.tb.Helper()
	text, failed := s.call(tool, arguments)
	for _, word := range append(words, code) {
		if !failed || !strings.Contains(text, word) {
			s.tb.Errorf("%s %.200v gave %.500q, want an error that mentions %q", tool, arguments, text, word)
		}
	}
}

// Begin calls a tool that may wait. The function that it returns gives the text of its result or error.
func (s *Seat) Begin(tool string, arguments Object) (await func() string) {
	ended := make(chan string, 1)
	go func() {
		text, _ := s.call(tool, arguments)
		ended <- text
	}()
	return func() string { return <-ended }
}

func (s *Seat) call(tool string, arguments Object) (text string, failed bool) {
	s.tb.Helper()
	if arguments == nil {
		arguments = Object{}
	}
	result, err := s.Session.CallTool(Context(s.tb), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err.Error(), true
	}
	if len(result.Content) != 1 || !is[*mcp.TextContent](result.Content[0]) {
		s.tb.Fatalf("%s gave %v, want one text", tool, result.Content)
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}
