package delivery

import (
	"context"
	"log/slog"
	"time"

	"bellteam/internal/changelog"
	"bellteam/internal/sqlite"
)

// idleLooks is how many times in a row a seat must be found idle within IdleClose.
const idleLooks = 6

// nextIdleLook fires when the seat should be looked at, or never.
func (l *lane) nextIdleLook() <-chan time.Time {
	if l.IdleClose <= 0 || l.current.Load() == nil {
		return nil
	}
	return time.After(l.IdleClose / idleLooks)
}

// closeIfIdle frees the memory of a CLI that has had nothing to do for IdleClose. The conversation
// stays, and the next message resumes it.
func (l *lane) closeIfIdle(ctx context.Context) error {
	current := l.current.Load()
	_, working, err := l.Presence(ctx, l.botID)
	if err != nil {
		return err
	}
	if working || current.isBusy(ctx) {
		current.touch()
		return nil
	}
	if time.Since(*current.lastActive.Load()) < l.IdleClose {
		return nil
	}
	slog.Info("closing an idle seat", "seat", l.seatID)
	return l.retire(ctx)
}

// RestartWorn begins a new conversation for each running bot that has nothing to do and whose
// conversation has had at least this many turns.
func (d *Dispatcher) RestartWorn(ctx context.Context, turns int) error {
	var worn []string
	err := d.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		worn, err = sqlite.All(ctx, tx, sqlite.Column[string], `UPDATE seats SET restart_wanted = 1
			WHERE online AND turn_started_at IS NULL
			AND NOT EXISTS (SELECT 1 FROM deliveries INDEXED BY deliveries_open WHERE ended_at IS NULL AND seat_id = seats.id)
			AND (SELECT count(*) FROM turns WHERE seat_id = seats.id AND conversation_id = seats.conversation_id) >= ?
			RETURNING bot_id`, turns)
		return err
	})
	for _, botID := range worn {
		d.Wake(botID)
	}
	return err
}
