// Package nightly gives bots with long conversations a fresh one while the owner sleeps, since every
// turn pays for the whole conversation before it.
package nightly

import (
	"context"
	"log/slog"
	"time"

	"bellteam/internal/wait"
)

const (
	hour      = 3
	wornTurns = 20
	// lookEvery bounds a sleep, so that a new time zone, a set clock or a suspended machine is noticed.
	lookEvery = 10 * time.Minute
	// lateness is how far past the hour a restart still happens. A machine that wakes later skips the night.
	lateness = time.Hour
)

// Restarter is told once a night to restart the bots.
type Restarter struct {
	// Zone gives the owner's time zone.
	Zone func() *time.Location
	// RestartWorn restarts the idle bots whose conversations have had this many turns.
	RestartWorn func(ctx context.Context, turns int) error
}

// Run acts at 03:00 each night until ctx ends.
func (r Restarter) Run(ctx context.Context) error {
	for {
		due := next(time.Now().In(r.Zone()))
		if !wait.For(ctx, min(time.Until(due), lookEvery)) {
			return nil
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
