package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"bellteam/deliverd/internal/harness"
)

// authRequired is the protocol's error code for an agent that is signed out.
const authRequired = -32000

// A frame is a request, a notification or an answer. It is read leniently, as agents add and omit fields.
type frame struct {
	ID     json.RawMessage
	Method string
	Params struct {
		SessionID sdk.SessionId
		Update    update
		ToolCall  toolCall
		Options   []sdk.PermissionOption
	}
	Result json.RawMessage
	Error  *sdk.RequestError
}

type update struct {
	SessionUpdate string
	toolCall
	contextFields
	Cost    *sdk.Cost
	Entries []planEntry
	// Reset is Gemini CLI's word that it has begun its reply again.
	Meta struct{ Reset bool } `json:"_meta"`
}

type toolCall struct {
	ToolCallID, Title string
	Kind              sdk.ToolKind
	Status            sdk.ToolCallStatus
	RawInput          json.RawMessage
	Locations         []struct{ Path string }
	// Content is a list of pieces here, and one block in a message's chunk.
	Content json.RawMessage
}

// A piece is a tool call's text or diff.
type piece struct {
	Content                struct{ Text string }
	Path, OldText, NewText string
}

func (c toolCall) pieces() (pieces []piece) {
	_ = harness.Decode(c.Content, &pieces) // Most calls have none.
	return pieces
}

// after fills in what an update leaves out.
func (c toolCall) after(earlier toolCall) toolCall {
	c.Title, c.Kind = cmp.Or(c.Title, earlier.Title), cmp.Or(c.Kind, earlier.Kind)
	if len(c.RawInput) <= len("{}") {
		c.RawInput = earlier.RawInput
	}
	if len(c.Locations) == 0 {
		c.Locations = earlier.Locations
	}
	if len(c.pieces()) == 0 {
		c.Content = earlier.Content
	}
	return c
}

func (s *session) handle(line []byte) {
	var f frame
	if err := harness.Decode(line, &f); err != nil {
		s.host.Show(string(line))
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.prompt != nil {
		s.turns.Begin(s.prompt.deliveryID)
	}
	switch {
	case f.Method == "":
		s.onAnswer(&f)
	case f.Method == sdk.ClientMethodSessionUpdate:
		s.onUpdate(f.Params.SessionID, f.Params.Update)
	case f.Method == sdk.ClientMethodSessionRequestPermission:
		s.onPermissionRequest(&f)
	case f.ID != nil:
		// Such as Cursor's questions, which hold the turn up until they are answered.
		s.Post(object{"jsonrpc": "2.0", "id": f.ID, "error": sdk.NewMethodNotFound(f.Method)})
	}
}

func (s *session) onAnswer(f *frame) {
	var id string
	_ = json.Unmarshal(f.ID, &id) // Ours are strings.
	switch {
	case s.prompt != nil && id == s.prompt.deliveryID:
		s.endPrompt(f.Result, f.Error)
	case f.Error == nil:
		s.Resolve(id, f.Result, nil)
	case f.Error.Code == authRequired:
		s.Resolve(id, nil, s.host.LoggedOut(wordsOf(f.Error)))
	default:
		s.Resolve(id, nil, harness.RefusalError(wordsOf(f.Error)))
	}
}

// onUpdate passes over what comes between turns, which is mostly the replay of a loaded session.
func (s *session) onUpdate(id sdk.SessionId, u update) {
	if u.SessionUpdate == "available_commands_update" {
		s.noteCommands(u)
	}
	p := s.prompt
	if p == nil || id != s.id {
		return
	}
	switch u.SessionUpdate {
	case "agent_message_chunk":
		var chunk struct{ Text string }
		_ = harness.Decode(u.Content, &chunk) // An image has no text.
		if u.Meta.Reset {
			p.words.Reset()
		}
		p.words.WriteString(chunk.Text)
		s.turns.Stream(chunk.Text)
	case "tool_call":
		s.goOn()
		s.host.Show("* " + u.Title)
		s.followCall(u.toolCall)
	case "tool_call_update":
		s.followCall(u.toolCall)
	case "plan":
		s.reportPlan(u.Entries)
	case "usage_update":
		s.turns.ReportContext(u.Used, u.Size)
		if u.Cost != nil && u.Cost.Currency == "USD" {
			s.cost = &u.Cost.Amount
		}
	}
}

// goOn makes the words so far interim. No frame marks the answer: it is what follows the last call.
func (s *session) goOn() {
	s.turns.Say(s.prompt.words.String())
	s.turns.GoOn()
	s.prompt.words.Reset()
}

func (s *session) followCall(call toolCall) {
	calls := s.prompt.calls
	s.reportCall(call.after(calls[call.ToolCallID]))
	if call.Status != sdk.ToolCallStatusCompleted && call.Status != sdk.ToolCallStatusFailed {
		calls[call.ToolCallID] = call.after(calls[call.ToolCallID])
		return
	}
	delete(calls, call.ToolCallID)
	for _, piece := range call.pieces() {
		s.host.Show(piece.Content.Text)
	}
}

// wordsOf adds the details, without which many errors say only "Internal error".
func wordsOf(refusal *sdk.RequestError) string {
	if refusal == nil {
		return ""
	}
	var data struct{ Details string }
	_ = harness.Decode(refusal.Data, &data) // It may be anything.
	return strings.TrimSuffix(refusal.Message+": "+data.Details, ": ")
}
