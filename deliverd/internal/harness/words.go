package harness

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"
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

// Hunks is a diff without its header. That is left to the caller, since an empty file has no hunks but needs one.
func Hunks(before, after string) string {
	return strings.TrimPrefix(udiff.Unified("a", "b", before, after), "--- a\n+++ b\n")
}
