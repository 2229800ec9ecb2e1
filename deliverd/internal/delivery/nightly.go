package delivery

import (
	"context"
	"log/slog"
	"time"

	"bellteam/internal/wait"
)

const (
	restartHour = 3
	// longConversation is the number of turns from which a conversation is ended at night.
	longConversation = 20
	// longestSleep bounds a sleep, so that a new time zone, a set clock or a suspended machine is noticed.
	longestSleep = 10 * time.Minute
	// latestRestart is how far past the hour a restart still happens. A machine that wakes later skips the night.
	latestRestart = time.Hour
)

// RestartNightly gives bots with long conversations a fresh one while the owner sleeps, since every turn pays
// for the whole conversation before it. It runs until ctx ends.
func (d *Dispatcher) RestartNightly(ctx context.Context) error {
	eachNight(ctx, d.Owner.Location, d.RestartLong)
	return nil
}

func eachNight(ctx context.Context, zone func() *time.Location, restart func(ctx context.Context, turns int) error) {
	for {
		due := nextRestart(time.Now().In(zone()))
		if !wait.For(ctx, min(time.Until(due), longestSleep)) {
			return
		}
		if late := time.Since(due); late >= 0 && late < latestRestart {
			if err := restart(ctx, longConversation); err != nil {
				slog.Warn("nightly restart", "error", err)
			}
		}
	}
}

func nextRestart(now time.Time) time.Time {
	for day := now.Day(); ; day++ {
		if due := time.Date(now.Year(), now.Month(), day, restartHour, 0, 0, 0, now.Location()); due.After(now) {
			return due
		}
	}
}
