package step

import (
	"context"
	"log/slog"
	"time"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wait"
)

const (
	life = 30 * 24 * time.Hour
	// botBytes is how much is kept of one bot's steps. Its oldest turns go first.
	botBytes   = 256 << 20
	pruneEvery = time.Hour
)

// Prune deletes old turns at the start and every hour, until ctx ends.
func (s Service) Prune(ctx context.Context) error {
	for {
		err := remove(ctx, s.Log, `SELECT position FROM (SELECT position, ended_at, saved_at,
				sum(bytes) OVER (PARTITION BY bot_id ORDER BY position DESC) AS with_newer FROM work)
			WHERE ended_at IS NOT NULL AND (saved_at < ? OR with_newer > ?)`,
			s.Log.Believed(time.Now()).Add(-life).UnixMilli(), botBytes)
		if err != nil && ctx.Err() == nil {
			slog.Warn("delete old steps", "error", err)
		}
		if !wait.For(ctx, pruneEvery) {
			return nil
		}
	}
}

// Rooms gives those that have work.
func Rooms(ctx context.Context, db sqlite.Querier) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT DISTINCT room_id FROM work_rooms`)
}

// ForgetRoom deletes the turns that took a post of a room that is gone for good. A bot's go with its row, by a trigger.
func ForgetRoom(ctx context.Context, log *changelog.Log, roomID string) error {
	return remove(ctx, log, `SELECT work FROM work_rooms WHERE room_id = ?`, roomID)
}

// remove deletes each turn that a query gives in a transaction of its own, so that no send waits for them all.
func remove(ctx context.Context, log *changelog.Log, query string, args ...any) error {
	positions, err := sqlite.All(ctx, log, sqlite.Column[int64], query, args...)
	for _, position := range positions {
		if err := log.Exec(ctx, `DELETE FROM work WHERE position = ?`, position); err != nil {
			return err
		}
	}
	return err
}
