package changelog

import (
	"context"
	"log/slog"
	"time"
)

const (
	// believedJump is how far the clock may jump, between two starts or while running, and be believed at once.
	believedJump = 24 * time.Hour
	// probation is how long a daemon has to run after a longer jump before it believes the clock again.
	probation = 7 * 24 * time.Hour
)

// A database that has no reading yet goes by its last change.
const clockSchema = `CREATE TABLE IF NOT EXISTS clock (
	believed    INTEGER NOT NULL, -- Unix milliseconds
	doubted_for INTEGER NOT NULL  -- milliseconds
) STRICT;
INSERT INTO clock SELECT coalesce((SELECT at FROM changes ORDER BY position DESC LIMIT 1), ?), 0
	WHERE NOT EXISTS (SELECT 1 FROM clock)`

// A reading is the time as it was believed at one moment.
type reading struct {
	believed time.Time
	// doubtedFor is how long the daemon has run, over all its starts, with a clock that says otherwise.
	doubtedFor time.Duration
	// takenAt is only for measuring the time that has passed since, which no setting of the clock changes.
	takenAt time.Time
}

// Jump gives how far now is ahead of the time that is believed, or behind it if negative. It is 0 unless the
// clock has jumped by more than a day, and again after a week of running with that clock.
func (l *Log) Jump(now time.Time) time.Duration {
	last := l.clock.Load()
	if jump := now.Sub(last.believed) - time.Since(last.takenAt); jump.Abs() > believedJump {
		return jump
	}
	return 0
}

// Believed gives now without a jump ahead. Whatever is deleted or closed for its age must go by this,
// since a wrong clock looks just like a long absence.
func (l *Log) Believed(now time.Time) time.Time { return now.Add(-max(0, l.Jump(now))) }

func (l *Log) loadClock(ctx context.Context) error {
	if _, err := l.db.ExecContext(ctx, clockSchema, time.Now().UnixMilli()); err != nil {
		return err
	}
	var believed, doubtedFor int64
	if err := l.db.QueryRowContext(ctx, `SELECT believed, doubted_for FROM clock`).Scan(&believed, &doubtedFor); err != nil {
		return err
	}
	l.clock.Store(&reading{time.UnixMilli(believed), time.Duration(doubtedFor) * time.Millisecond, time.Now()})
	return nil
}

// readClock takes a new reading and stores it.
func (l *Log) readClock(ctx context.Context) error {
	last, now := l.clock.Load(), time.Now()
	passed := now.Sub(last.takenAt)
	next := &reading{believed: last.believed.Add(passed), doubtedFor: last.doubtedFor + passed, takenAt: now}
	if jump := now.Sub(next.believed); jump.Abs() <= believedJump || next.doubtedFor >= probation {
		next.believed, next.doubtedFor = now.Round(0), 0
	} else if last.doubtedFor == 0 {
		slog.Warn("the clock has jumped, so for now nothing is deleted on the strength of it", "by", jump.Round(time.Hour).String())
	}
	l.clock.Store(next)
	return l.Exec(ctx, `UPDATE clock SET believed = ?, doubted_for = ?`, next.believed.UnixMilli(), next.doubtedFor.Milliseconds())
}
