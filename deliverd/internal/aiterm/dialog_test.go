package aiterm

import (
	"testing"

	"bellteam/internal/test/expect"
)

func TestADialogThatStaysIsReportedOnceAndSoIsItsEnd(t *testing.T) {
	s := new(seat)
	for _, state := range []string{"blocked", "busy", "blocked", "blocked", "unknown", "blocked", "idle", "idle"} {
		s.noteDialog(observation{State: state, Reason: "approval"})
	}
	var reported []string
	for _, e := range s.Events {
		reported = append(reported, e.GetDialog())
	}
	expect.Equal(t, "the dialogs", reported, []string{"approval", ""})
}
