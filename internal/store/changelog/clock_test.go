package changelog

import (
	"context"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestAJumpOfTheClockIsBelievedOnlyAfterAWeekOfRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		path := filepath.Join(t.TempDir(), "test.db")
		// run starts after some time away, and wants the believed time to be so far behind when it stops.
		run := func(away, running, wantBehind time.Duration) {
			t.Helper()
			time.Sleep(away)
			log := mustOpen(t, path)
			ctx, cancel := context.WithTimeout(t.Context(), running+time.Minute)
			defer cancel()
			if err := log.Maintain(ctx); err != nil {
				t.Fatal(err)
			}
			if behind := time.Since(log.Believed(time.Now())).Round(time.Hour); behind != wantBehind {
				t.Fatalf("after %v away and %v of running it is %v behind, want %v", away, running, behind, wantBehind)
			}
			_ = log.Close()
		}
		run(0, 0, 0)
		run(20*time.Hour, 0, 0)
		run(400*day, 0, 400*day)
		run(0, 4*day, 400*day)
		run(0, 3*day, 0)
	})
}
