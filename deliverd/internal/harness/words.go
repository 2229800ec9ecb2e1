package harness

import (
	"cmp"
	"encoding/json"
	"strings"
)

// InWords replaces the provider's JSON in a CLI's error with the sentence inside it.
func InWords(printed string) string {
	start := strings.IndexByte(printed, '{')
	if start < 0 {
		return printed
	}
	var raw json.RawMessage
	if json.NewDecoder(strings.NewReader(printed[start:])).Decode(&raw) != nil {
		return printed
	}
	var body struct {
		Error           struct{ Message string }
		Message, Detail string
	}
	_ = Decode(raw, &body) // It has just been parsed.
	sentence := cmp.Or(body.Error.Message, body.Message, body.Detail)
	if sentence == "" {
		return printed
	}
	// A gateway wraps the provider's JSON in its own.
	return strings.TrimSpace(printed[:start] + InWords(sentence) + printed[start+len(raw):])
}
