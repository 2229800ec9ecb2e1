// Package nightly gives bots with long conversations a fresh one while the owner sleeps, since every
// turn pays for the whole conversation before it.
package nightly

import (
	"cmp"
	"context"
	"log/slog"
	"time"
)

const (
	hour        = 3
	wornTurns   = 20
	defaultZone = "Asia/Tokyo"
	// lookEvery bounds a sleep, so that a new time zone, a set clock or a suspended machine is noticed.
	lookEvery = 10 * time.Minute
	// lateness is how far past the hour a restart still happens. A machine that wakes later skips the night.
	lateness = time.Hour
)

// Restarter is told once a night to restart the bots.
type Restarter struct {
	// Zone gives the owner's time zone, or "".
	Zone func(context.Context) string
	// RestartWorn restarts the idle bots whose conversations have had this many turns.
	RestartWorn func(ctx context.Context, turns int) error
}

// Run acts at 03:00 each night until ctx ends.
func (r Restarter) Run(ctx context.Context) error {
	for {
		zone, err := time.LoadLocation(cmp.Or(r.Zone(ctx), defaultZone))
		if err != nil {
			zone = time.UTC
		}
		due := next(time.Now().In(zone))
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(min(time.Until(due), lookEvery)):
		}
		if late := time.Since(due); late >= 0 && late < lateness {
			if err := r.RestartWorn(ctx, wornTurns); err != nil {
				slog.Warn("nightly restart", "error", err)
			}
		}
	}
}

func next(now time.Time) time.Time {
	for day := now.Day(); ; day++ {
		if due := time.Date(now.Year(), now.Month(), day, hour, 0, 0, 0, now.Location()); due.After(now) {
			return due
		}
	}
}
