package prompt

import (
	"strings"

	"bellteam/internal/content/untrusted"
)

// AnswerNote labels the answer to a card, since its bot may have begun a new conversation in the meantime.
const AnswerNote = "This answers what you asked on a card, which is quoted first."

// Answer is the text of the owner's answer to a card. The question and the options are a bot's words
// inside the owner's message, so our tags in them are escaped.
func Answer(question, answer string) string {
	return untrusted.Defuse("> " + strings.ReplaceAll(question, "\n", "\n> ") + "\n\n" + answer)
}
