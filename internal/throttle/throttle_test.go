package throttle_test

import (
	"testing"
	"testing/synctest"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/throttle"
)

func TestTheWindowRollsAndARefusalSaysHowLongToWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		window := throttle.Window{Limit: 2, Span: time.Minute}
		for i, step := range []struct {
			after time.Duration
			key   string
			wait  int32
		}{
			{0, "ana", 0}, {20 * time.Second, "ana", 0}, {500 * time.Millisecond, "ana", 40}, {0, "bo", 0},
			{39500 * time.Millisecond, "ana", 0}, {0, "ana", 20},
		} {
			time.Sleep(step.after)
			var wait int32
			if refusal, refused := fault.As(window.Take(step.key)); refused {
				wait = refusal.RetryAfter
			}
			if wait != step.wait {
				t.Errorf("step %d is to wait %d s, want %d", i, wait, step.wait)
			}
		}
	})
}
