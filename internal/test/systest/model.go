package systest

import (
	"strings"
	"testing"

	"bellteam/internal/test/scripted"
)

// TimesAsked counts the model's requests that brought this text as a new message.
func (s *Server) TimesAsked(text string) (count int) {
	for _, request := range s.Model.Requests() {
		if request.Prompt() == text {
			count++
		}
	}
	return count
}

// HeardInOrder checks that a conversation holds each of the texts once, as a message, in this order.
func HeardInOrder(t *testing.T, request *scripted.Request, texts ...string) {
	t.Helper()
	transcript, last := request.Transcript(), -1
	for _, text := range texts {
		message := ">\n" + text + "\n</bellteam-message>"
		at := strings.Index(transcript, message)
		if times := strings.Count(transcript, message); times != 1 || at < last {
			t.Errorf("the model has %q %d times, at %d; the message before it is at %d", text, times, at, last)
		}
		last = at
	}
}
