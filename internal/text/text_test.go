package text_test

import (
	"testing"

	"bellteam/internal/text"
)

func TestTextIsMeasuredAsBrowsersDoAndCutBetweenCharacters(t *testing.T) {
	if got := text.Length("aあ🔔"); got != 4 {
		t.Errorf("the length is %d, want 4", got)
	}
	for whole, want := range map[string]string{"": "", "あい🔔": "あい🔔", "あ🔔うえ": "あ🔔…"} {
		if got := text.Cut(whole, 3); got != want {
			t.Errorf("%q is cut to %q, want %q", whole, got, want)
		}
	}
}

func TestANameIsOneLine(t *testing.T) {
	for name, isRefused := range map[string]bool{"経理 🧑\u200d💼": false, "two\nlines": true, "a\x00": true, "\x1b[2J": true} {
		if err := text.Check(text.Rule{Key: "name", Value: name, Max: 100, OneLine: true}); (err != nil) != isRefused {
			t.Errorf("%q gave %v", name, err)
		}
	}
}
