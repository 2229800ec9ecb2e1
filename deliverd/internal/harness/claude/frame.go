package claude

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// A frame has the fields that we read of any kind of line.
type frame struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	// Set on what a subagent says and does.
	ParentToolUseID string `json:"parent_tool_use_id"`

	// control_request, control_response, control_cancel_request
	RequestID string `json:"request_id"`
	Request   toolRequest
	Response  struct {
		Subtype, Error string
		RequestID      string `json:"request_id"`
		Response       json.RawMessage
	}

	// command_lifecycle
	CommandUUID string `json:"command_uuid"`
	State       string

	// system
	TaskID string `json:"task_id"`

	contextFields

	// rate_limit_event
	RateLimit rateLimit `json:"rate_limit_info"`

	// stream_event
	Event struct {
		Delta struct{ Text string }
		Usage replyUsage
	}

	// assistant, user
	Message struct {
		ID      string
		Content []block
		Usage   replyUsage
	}
	Error string

	// result
	IsError        bool     `json:"is_error"`
	Status         int      `json:"api_error_status"`
	TerminalReason string   `json:"terminal_reason"`
	UserMessages   []string `json:"user_message_uuids"`
	Result         string
	Errors         []string
	Usage          map[string]struct {
		InputTokens, CacheCreationInputTokens, CacheReadInputTokens, OutputTokens int64
		CostUSD                                                                   float64
	} `json:"model_usage_since_last_result"`
}

type block struct {
	Type, Text, Name string
	Input            json.RawMessage
	Content          string // of a tool's result, where that is plain text
}

// turnState is what has to be remembered until a turn's result.
type turnState struct {
	running   bool
	messageID string   // of the model's latest reply
	errorKind string   // why the latest reply failed
	cancelled []string // messages that the CLI is done with, perhaps without having taken them

	held         replyUsage // what the conversation holds
	compacted    bool
	compactError string
}

func (s *session) handle(line []byte) {
	var f frame
	if harness.Decode(line, &f) != nil {
		s.host.Show(string(line))
		return
	}
	defer s.followSteps(f.Type, line)
	if f.ParentToolUseID != "" {
		return
	}
	s.followContext(&f)
	switch f.Type {
	case "control_response":
		var refusal error
		if f.Response.Subtype == "error" {
			refusal = harness.RefusalError(f.Response.Error)
		}
		s.Resolve(f.Response.RequestID, f.Response.Response, refusal)
	case "control_request":
		s.onRequest(f.RequestID, f.Request)
	case "control_cancel_request":
		s.turns.Withdraw(f.RequestID)
	case "command_lifecycle":
		s.onLifecycle(&f)
	case "system":
		s.onSystem(&f)
	case "stream_event":
		if s.turn.running {
			s.turns.Stream(f.Event.Delta.Text)
		}
	case "rate_limit_event":
		s.limit = f.RateLimit
		s.turns.ReportWindows(s.limit.windows())
	case "assistant":
		s.onAssistant(&f)
	case "user":
		s.onToolResults(&f)
	case "result":
		s.onResult(&f)
	}
}

func (s *session) begin(deliveryIDs ...string) {
	if !s.turn.running {
		s.turn.running = true
		s.mu.Lock()
		s.tasks = nil
		s.mu.Unlock()
	}
	s.turns.Begin(deliveryIDs...)
}

func (s *session) onLifecycle(f *frame) {
	switch {
	case f.State == "started":
		s.begin(f.CommandUUID)
	case f.State == "queued":
	case s.turn.running:
		s.turn.cancelled = append(s.turn.cancelled, f.CommandUUID)
	default:
		s.turns.Drop(f.CommandUUID, harness.Stopped())
	}
}

func (s *session) onSystem(f *frame) {
	switch f.Subtype {
	case "init":
		s.turns.SetConversation(f.SessionID)
		s.begin()
	case "task_started":
		s.mu.Lock()
		s.tasks = append(s.tasks, f.TaskID)
		s.mu.Unlock()
	case "api_retry":
		s.host.Show("Trying again after: " + f.Error)
	}
}

func (s *session) onAssistant(f *frame) {
	s.begin()
	// The text of a failed reply is the CLI's own, and comes again in the result.
	if s.turn.errorKind = f.Error; f.Error != "" {
		return
	}
	if f.Message.ID != s.turn.messageID {
		s.turn.messageID = f.Message.ID
		s.turns.GoOn()
	}
	for _, b := range f.Message.Content {
		switch b.Type {
		case "text":
			s.turns.Say(b.Text)
		case "tool_use":
			s.turns.GoOn()
			s.host.Show("* " + b.Name + " " + summary(b.Input))
		}
	}
}

func (s *session) onToolResults(f *frame) {
	for _, b := range f.Message.Content {
		if b.Type == "tool_result" {
			s.turns.GoOn()
			s.host.Show(b.Content)
		}
	}
}

func (s *session) onResult(f *frame) {
	// A conversation that cannot be resumed is reported as a result too.
	if !s.turn.running && len(f.UserMessages) == 0 {
		return
	}
	s.begin(f.UserMessages...)
	failure := cmp.Or(s.failure(f), s.compactionFailure(f))
	s.turns.ReportContext(s.turn.held.total(), s.contextLimit.Load())
	if failure.GetCode() == driver.CodeStopped {
		s.begin(s.turn.cancelled...)
	}
	if failure.GetCode() == driver.CodeRateLimited && s.limit.Status == "rejected" {
		s.turns.HitLimit(s.limit.ResetsAt, modelWindows[s.limit.RateLimitType])
	}
	invalid := f.Status == http.StatusBadRequest || f.Status == http.StatusRequestEntityTooLarge
	// An account that has run out of credit gets a 400 too.
	if failure.GetCode() == driver.CodeTurnError && invalid && s.turn.errorKind != "billing_error" {
		s.turns.Refused()
	}
	// A provider that could not be reached has given no status.
	isDown := f.Status >= http.StatusInternalServerError || f.Status == 0 && f.TerminalReason == "api_error"
	if failure.GetCode() == driver.CodeTurnError && isDown {
		s.turns.ProviderDown()
	}
	usage := new(pb.Usage)
	for _, model := range f.Usage {
		usage.InputTokens += model.InputTokens + model.CacheCreationInputTokens
		usage.CachedInputTokens += model.CacheReadInputTokens
		usage.OutputTokens += model.OutputTokens
		usage.CostUsd += model.CostUSD
	}
	s.turns.End(failure, usage)
	for _, id := range s.turn.cancelled {
		s.turns.Drop(id, harness.Stopped())
	}
	s.turn = turnState{}
}

// failure cannot go by the subtype, which is "success" after an API error too.
func (s *session) failure(result *frame) *pb.Fault {
	words := harness.InWords(cmp.Or(result.Result, strings.Join(result.Errors, "\n"), result.Subtype))
	switch {
	case strings.HasPrefix(result.TerminalReason, "aborted"):
		return harness.Stopped()
	case !result.IsError:
		return nil
	case s.turn.errorKind == "authentication_failed":
		return s.host.LoggedOut(words).Proto()
	case s.turn.errorKind == "rate_limit" || result.Status == http.StatusTooManyRequests:
		return &pb.Fault{Code: driver.CodeRateLimited, Message: words}
	}
	return &pb.Fault{Code: driver.CodeTurnError, Message: words}
}

// summary is a tool's input for the screen.
func summary(input json.RawMessage) string {
	in := readInput(input)
	return cmp.Or(in.Command, in.FilePath, string(input))
}
