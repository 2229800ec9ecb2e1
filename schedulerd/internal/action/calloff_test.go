package action

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"bellteam/schedulerd/internal/schedule"
)

func TestASendOutlastsACallOffForAWhileButNotAStopOfTheDaemon(t *testing.T) {
	for cause, want := range map[error]time.Duration{schedule.ErrRemoved: withdrawLimit, context.Canceled: 0} {
		synctest.Test(t, func(t *testing.T) {
			run, end := context.WithCancelCause(t.Context())
			sending, done := outlastCallOff(run)
			defer done()
			endedAt := time.Now()
			end(cause)
			<-sending.Done()
			if got := time.Since(endedAt); got != want {
				t.Errorf("after %q the send had %v, want %v", cause, got, want)
			}
		})
	}
}
