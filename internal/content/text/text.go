// Package text measures and cuts what people write.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"bellteam/internal/fault"
)

// MaxMessageBytes is the limit of a message's text.
const MaxMessageBytes = 1 << 20

// Length counts UTF-16 code units, as browsers and the Apple app do, so that all agree on a limit.
func Length(s string) int {
	length := 0
	for _, r := range s {
		length += utf16.RuneLen(r)
	}
	return length
}

// Cut shortens s to at most limit characters, the last of which is then an ellipsis.
func Cut(s string, limit int) string {
	count, end := 0, 0
	for i := range s {
		if count == limit {
			return s[:end] + "…"
		}
		count, end = count+1, i
	}
	return s
}

// OneLine puts one space for each run of white space, and none at the ends.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Fence makes a Markdown code block that nothing in code can end.
func Fence(code string) string {
	marks := "```"
	for strings.Contains(code, marks) {
		marks += marks
	}
	return marks + "\n" + code + "\n" + marks
}

// Count puts a number before a noun whose plural ends in s: "1 turn", "2 turns".
func Count[N int | int32 | int64](number N, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", number, noun)
}

// Rule is what one field may hold.
type Rule struct {
	Key, Code string
	Value     string
	Min, Max  int
	// OneLine refuses line breaks and other control characters, for a name that stands in lists and terminals.
	OneLine bool
}

// Check gives the fault of the first rule that is broken.
func Check(rules ...Rule) error {
	for _, rule := range rules {
		switch length := Length(rule.Value); {
		case length < rule.Min:
			return fault.Invalid(rule.Code, "%s must not be empty.", rule.Key)
		case length > rule.Max:
			return fault.Invalid(rule.Code, "%s has %d characters; the limit is %d.", rule.Key, length, rule.Max)
		case rule.OneLine && strings.ContainsFunc(rule.Value, unicode.IsControl):
			return fault.Invalid(rule.Code, "%s must be one line, with no tabs or control characters.", rule.Key)
		}
	}
	return nil
}

// Message trims a message's text and checks it. It may be empty only beside images or files.
func Message(s string, hasAttachments bool) (string, error) {
	s = strings.TrimSpace(s)
	if len(s) > MaxMessageBytes {
		return "", fault.Invalid("MESSAGE_TOO_LARGE", "The message has %d bytes; the limit is 1 MiB. Send it in parts.", len(s))
	}
	if s == "" && !hasAttachments {
		return "", fault.Invalid("MESSAGE_REQUIRED", "Write a message or attach something.")
	}
	return s, nil
}
