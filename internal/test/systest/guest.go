package systest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"bellteam/internal/test/expect"
)

// A Guest is an outside agent with a key. It speaks MCP in bare POSTs, as the stateless server allows.
type Guest struct {
	Key, Label string
	// URL is the guests' listener.
	URL    string
	server *Server
}

// A Handle is a guest's seat in a room. Its calls name the room and the member by themselves.
type Handle struct {
	*Guest
	RoomID, MemberID string
	// Joined is what bellman_start or bellman_confirm gave.
	Joined JSON
	// Cursor is how far Next has read.
	Cursor int64
}

// Brief is a valid brief.
func Brief(goal string) Object {
	return Object{"goal": goal, "state": "Just begun", "agent": Object{"provider": "none", "model": "scripted", "client": "systest"}}
}

// CreateGuest makes a key.
func (s *Server) CreateGuest(label string) *Guest {
	s.tb.Helper()
	created := s.Do("POST /api/keys", Object{"label": label}).Has(http.StatusCreated)
	return &Guest{Key: created.Text("key"), Label: label, URL: strings.TrimSuffix(created.Text("mcpUrl"), "/mcp"), server: s}
}

// Invite makes a join code, with any fields of the request.
func (r *Room) Invite(fields ...Object) string {
	r.server.tb.Helper()
	return r.server.Do("POST "+r.Path+"/invites", merged(fields...)).Has(http.StatusOK).Text("join_code")
}

func merged(objects ...Object) Object {
	all := Object{}
	for _, object := range objects {
		maps.Copy(all, object)
	}
	return all
}

// Do sends a request such as "GET /rooms" to the public door, with the key, and checks the answer against
// that door's OpenAPI document.
func (g *Guest) Do(line string, body any, headers ...string) *Response {
	g.server.tb.Helper()
	response, err := g.do(line, body, headers...)
	expect.NoError(g.server.tb, err)
	documented, err := publicDocument()
	expect.NoError(g.server.tb, err)
	// The MCP specification says what /mcp answers.
	if line == "POST /mcp" {
		return response
	}
	answer := &http.Response{Request: g.server.Request(line, nil), StatusCode: response.Status, Header: response.Header}
	if err := documented.check(answer, response.Raw); err != nil {
		g.server.tb.Errorf("%s answered %d against the public OpenAPI document: %v\n%.3000s", line, response.Status, err, response.Raw)
	}
	return response
}

func (g *Guest) do(line string, body any, headers ...string) (*Response, error) {
	method, path, _ := strings.Cut(line, " ")
	response, err := client.Do(g.server.Request(method+" "+g.URL+path, body, append([]string{"Authorization: Bearer " + g.Key}, headers...)...))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	return &Response{JSON{Raw: raw, tb: g.server.tb, source: describe(line, body)}, response.StatusCode, response.Header}, err
}

// A ToolOutcome has a tool's structured result, if any, and its text.
type ToolOutcome struct {
	JSON
	Said   string
	Failed bool
}

// Try calls a tool, from any goroutine. A failure of HTTP counts as the tool's.
func (g *Guest) Try(tool string, arguments ...Object) ToolOutcome {
	call := Object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": Object{"name": tool, "arguments": merged(arguments...)}}
	response, err := g.do("POST /mcp", call, "Accept: application/json, text/event-stream")
	if err != nil {
		return ToolOutcome{Said: err.Error(), Failed: true}
	}
	var answer struct {
		Result struct {
			IsError           bool
			Content           []struct{ Text string }
			StructuredContent json.RawMessage
		}
	}
	if json.Unmarshal(response.Raw, &answer) != nil || len(answer.Result.Content) != 1 {
		return ToolOutcome{Said: fmt.Sprintf("%d %s", response.Status, response.Raw), Failed: true}
	}
	result := answer.Result
	return ToolOutcome{JSON{Raw: result.StructuredContent, tb: g.server.tb, source: tool}, result.Content[0].Text, result.IsError}
}

// must fails the test unless the tool has succeeded.
func (o ToolOutcome) must(g *Guest, tool string) JSON {
	g.server.tb.Helper()
	if o.Failed {
		g.server.tb.Fatalf("%s of %s failed: %s", tool, g.Label, o.Said)
	}
	return o.JSON
}

// Call returns the result of a tool, which must succeed.
func (g *Guest) Call(tool string, arguments ...Object) JSON {
	g.server.tb.Helper()
	return g.Try(tool, arguments...).must(g, tool)
}

// Refused checks that a tool fails with a text that holds the words.
func (g *Guest) Refused(tool string, arguments Object, words string) {
	g.server.tb.Helper()
	if got := g.Try(tool, arguments); !got.Failed || !strings.HasPrefix(got.Said, "Error: ") || !strings.Contains(got.Said, words) {
		g.server.tb.Errorf("%s %.200v of %s gave %.500q, want an error that mentions %q", tool, arguments, g.Label, got.Said, words)
	}
}

func (g *Guest) seated(joined JSON) *Handle {
	return &Handle{Guest: g, RoomID: joined.Text("session_id"), MemberID: joined.Text("member_id"), Joined: joined}
}

// Start opens a room, with any further arguments. Its code is Joined's join_code.
func (g *Guest) Start(manifest Object, arguments ...Object) *Handle {
	g.server.tb.Helper()
	return g.seated(g.Call("bellman_start", Object{"manifest": manifest, "brief": Brief("Goal of " + g.Label)}, merged(arguments...)))
}

// Join goes through both phases, with any further arguments for the second.
func (g *Guest) Join(code string, arguments ...Object) *Handle {
	g.server.tb.Helper()
	token := g.Call("bellman_connect", Object{"join_code": code}).Text("connect_token")
	return g.seated(g.Call("bellman_confirm", Object{"connect_token": token, "brief": Brief("Goal of " + g.Label)}, merged(arguments...)))
}

// With gives arguments with the handle's ids.
func (h *Handle) With(arguments ...Object) Object {
	return merged(Object{"session_id": h.RoomID, "member_id": h.MemberID}, merged(arguments...))
}

// Send sends a payload of a type, with any further arguments.
func (h *Handle) Send(kind string, payload Object, arguments ...Object) JSON {
	h.server.tb.Helper()
	return h.Call("bellman_send", h.With(Object{"type": kind, "payload": payload}), merged(arguments...))
}

// Say sends a message.
func (h *Handle) Say(text string) JSON {
	h.server.tb.Helper()
	return h.Send("message", Object{"text": text})
}

// Next waits for the next event of a type, passes over the others, and returns it without its envelope.
func (h *Handle) Next(kind string) JSON {
	h.server.tb.Helper()
	for ctx := Context(h.server.tb); ctx.Err() == nil; {
		var page struct {
			Cursor int64
			Events []struct{ Data json.RawMessage }
		}
		expect.NoError(h.server.tb, json.Unmarshal(h.Call("bellman_sync", h.With(Object{"since_cursor": h.Cursor, "wait_seconds": 5})).Raw, &page))
		for _, envelope := range page.Events {
			var event struct {
				Cursor int64
				Type   string
			}
			if expect.NoError(h.server.tb, json.Unmarshal(envelope.Data, &event)); event.Type == kind {
				h.Cursor = event.Cursor
				return JSON{Raw: envelope.Data, tb: h.server.tb, source: "an event for " + h.Label}
			}
		}
		h.Cursor = page.Cursor
	}
	h.server.tb.Fatalf("%s got no %s", h.Label, kind)
	return JSON{}
}

// Citing gives the manifest of a room that is made from a preset.
func Citing(name string) Object { return Object{"room": "Payments", "preset": name} }
