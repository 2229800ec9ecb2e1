package supervisor

import (
	"context"
	"time"
)

const (
	// A process hangs when it misses this many checks in a row. Counting checks, not time, keeps a
	// machine that was asleep or is short of CPU from losing healthy daemons.
	missesToHang = 4
	// missesToStart is far more, since a start may have a large database to migrate.
	missesToStart = 60
	// checkEvery is also how long a check waits for its answer.
	checkEvery = 5 * time.Second
	// frozenTimeout is how long a process that was stopped by a signal has to answer.
	frozenTimeout = time.Second
)

type checkable interface {
	answers(ctx context.Context, within time.Duration) bool
	isReady() bool
}

// awaitHang returns true when the process no longer answers, and false when ctx ends.
func awaitHang(ctx context.Context, p checkable, frozen <-chan struct{}) bool {
	checks := time.Tick(checkEvery)
	for misses, allowed := 0, missesToStart; misses < allowed; {
		select {
		case <-ctx.Done():
			return false
		case <-frozen:
			if !p.answers(ctx, frozenTimeout) {
				return ctx.Err() == nil
			}
		case <-checks:
			if allowed == missesToStart && p.isReady() {
				misses, allowed = 0, missesToHang
			}
			misses++
			if p.answers(ctx, checkEvery) {
				misses = 0
			}
		}
	}
	return ctx.Err() == nil
}
