package acp

import (
	"testing"
	"time"
)

func TestAResetIsReadFromARefusalUnlessItIsSoon(t *testing.T) {
	for words, want := range map[string]int64{
		"Your quota will reset after 1h2m3s.":            3724,
		"Quota exceeded.\nSuggested retry after 600s.":   601,
		"Please retry in 900.25s.":                       901,
		"Please retry in 34.5s.":                         0,
		"Your quota will reset after 99999999999999h.":   0,
		"You have exhausted your daily quota on a model": 0,
	} {
		if got := resetIn(words, time.Unix(0, 0)); got != want {
			t.Errorf("%q gave %d, want %d", words, got, want)
		}
	}
}
