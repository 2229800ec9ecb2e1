package supervisor

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

// sluggish is a process that is ready from a certain time, and takes as long to answer as it is told.
type sluggish struct {
	began   time.Time
	readyAt time.Duration
	delay   func(age time.Duration) time.Duration
}

func (s sluggish) isReady() bool { return time.Since(s.began) >= s.readyAt }

func (s sluggish) answers(_ context.Context, within time.Duration) bool {
	delay := max(s.delay(time.Since(s.began)), s.readyAt-time.Since(s.began))
	time.Sleep(min(delay, within))
	return delay <= within
}

func TestOnlyAProcessThatStaysSilentCountsAsHung(t *testing.T) {
	const never = 24 * time.Hour
	always := func(delay time.Duration) func(time.Duration) time.Duration {
		return func(time.Duration) time.Duration { return delay }
	}
	for name, c := range map[string]struct {
		readyAt time.Duration
		delay   func(age time.Duration) time.Duration
		frozen  bool
		// hungAt is zero for a process that must be left alone.
		hungAt time.Duration
	}{
		"every answer takes four seconds": {delay: always(4 * time.Second)},
		"it stalls for 15 s each minute": {delay: func(age time.Duration) time.Duration {
			return max(0, 15*time.Second-age%time.Minute)
		}},
		"its start takes three minutes":  {readyAt: 3 * time.Minute, delay: always(0)},
		"it is stopped for a moment":     {frozen: true, delay: always(200 * time.Millisecond)},
		"it is stopped for good":         {frozen: true, delay: always(never), hungAt: time.Second},
		"it served, and answers no more": {delay: always(never), hungAt: 25 * time.Second},
		"it never gets through a start":  {readyAt: never, delay: always(0), hungAt: 305 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				frozen := make(chan struct{}, 1)
				if c.frozen {
					frozen <- struct{}{}
				}
				p := sluggish{time.Now(), c.readyAt, c.delay}
				var hungAt time.Duration
				if awaitHang(ctx, p, frozen) {
					hungAt = time.Since(p.began)
				}
				if hungAt != c.hungAt {
					t.Errorf("counted as hung after %v, want %v", hungAt, c.hungAt)
				}
			})
		})
	}
}
