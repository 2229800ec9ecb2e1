package scripted

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Every reply reports the same usage.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// An api is one vendor's wire format.
type api struct {
	name string
	path string
	read func(*Request) error
	open func(http.ResponseWriter, *Request) reply
}

var apis = []api{
	{"messages", "/v1/messages", readMessages, openMessages},
	{"responses", "/v1/responses", readResponses, openResponses},
	{"gemini", "/v1beta/models/{call}", readGemini, openGemini},
}

// A reply writes one answer of the model.
type reply interface {
	say(text string, final bool)
	think(text string)
	call(id string, c toolCall)
	finish()
}

type object = map[string]any

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only literals and JSON that has been parsed get here.
	}
	return string(data)
}

// callPrefix begins the id of every tool call.
const callPrefix = "toolu"

func newID(prefix string) string { return prefix + "_" + rand.Text() }

func words(text string) []string { return strings.SplitAfter(text, " ") }

// An eventStream ignores write errors: a CLI that is interrupted just hangs up.
type eventStream struct{ w http.ResponseWriter }

func openEventStream(w http.ResponseWriter) eventStream {
	w.Header().Set("Content-Type", "text/event-stream")
	return eventStream{w}
}

func (s eventStream) send(kind string, fields object) {
	fields["type"] = kind
	_, _ = fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", kind, toJSON(fields))
	_ = http.NewResponseController(s.w).Flush()
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

var errorTypes = map[int]string{
	400: "invalid_request_error",
	401: "authentication_error",
	404: "not_found_error",
	429: "rate_limit_error",
	529: "overloaded_error",
}

func writeError(w http.ResponseWriter, status int, message string) {
	kind, ok := errorTypes[status]
	if !ok {
		kind = "api_error"
	}
	writeJSON(w, status, object{"type": "error", "error": object{"type": kind, "code": status, "message": message}})
}
