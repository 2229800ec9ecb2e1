package hook

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/google/uuid"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/text"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// turnsKept is how many of a hook's turns keep their files, besides those of the last hour.
const turnsKept = 10

// A turn is one message to a bot or room, with all the events that waited for it.
type turn struct {
	// HookSettings are as they were when the turn began.
	*pb.HookSettings
	id, hookID  string
	holder      schedule.Holder
	isCalledOff bool
}

// readOpenTurn gives nil if the hook's turns have all ended.
func readOpenTurn(ctx context.Context, db sqlite.Querier, hookID string) (*turn, error) {
	return sqlite.First(sqlite.All(ctx, db, func(rows *sql.Rows) (*turn, error) {
		var holder string
		t := &turn{HookSettings: new(pb.HookSettings), hookID: hookID}
		err := rows.Scan(&t.id, &holder, sqlite.Proto{Message: t.HookSettings}, &t.isCalledOff)
		t.holder = schedule.ParseHolder(holder)
		return t, err
	}, `SELECT id, holder, settings, called_off FROM hook_turns WHERE hook_id = ? AND settings IS NOT NULL`, hookID))
}

// nextTurn says when the events that have no turn may get one, and what they wait for. Without any, the time is zero.
// A stored time that is still to come was read from a wrong clock, and holds nothing up.
func (s *Service) nextTurn(ctx context.Context, db sqlite.Querier, h *hook) (due time.Time, reason *pb.Fault, err error) {
	var firstAt int64
	var hasTest bool
	err = db.QueryRowContext(ctx, `SELECT coalesce((SELECT at FROM hook_events WHERE position = first), 0), has_test FROM (
		SELECT min(position) AS first, total(test) > 0 AS has_test FROM hook_events WHERE hook_id = ? AND turn_id = '' AND status = 'waiting')`,
		h.id).Scan(&firstAt, &hasTest)
	if err != nil || firstAt == 0 {
		return due, nil, err
	}
	now := s.clock.Now()
	due, reason = now, &pb.Fault{Code: "HOOK_IN_LINE", Message: "It goes when the webhook's last turn is over."}
	if hasTest {
		return due, reason, nil
	}
	first := time.UnixMilli(firstAt)
	if closes := first.Add(time.Duration(h.GetWindowSeconds()) * time.Second); closes.After(due) && !first.After(now) {
		due, reason = closes, &pb.Fault{Code: "HOOK_GATHERING", Message: "It waits for more events, which will share its turn."}
	}
	oldestCounted, err := sqlite.First(sqlite.All(ctx, db, sqlite.Column[int64],
		`SELECT at FROM hook_turns WHERE hook_id = ? AND at <= ? ORDER BY position DESC LIMIT 1 OFFSET ?`,
		h.id, now.UnixMilli(), h.GetTurnsPerHour()-1))
	if frees := time.UnixMilli(oldestCounted).Add(time.Hour); frees.After(due) {
		message := fmt.Sprintf("The webhook has had its %s of this hour. What waits will share the next.", text.Count(h.GetTurnsPerHour(), "turn"))
		due, reason = frees, &pb.Fault{Code: "HOOK_RATE_REACHED", Message: message}
	}
	return due, reason, err
}

// beginTurn does nothing if the events have been cancelled since the worker looked.
func (s *Service) beginTurn(ctx context.Context, tx *changelog.Tx, hookID string) error {
	h, err := sqlite.First(readHooks(ctx, tx, `id = ?`, hookID))
	if err != nil || h == nil {
		return err
	}
	id := uuid.NewString()
	hasEvents, err := sqlite.Changed(tx.ExecContext(ctx,
		`UPDATE hook_events SET turn_id = ? WHERE hook_id = ? AND turn_id = '' AND status = 'waiting'`, id, h.id))
	if err != nil || !hasEvents {
		return err
	}
	tx.Changed(changeKind, h.holder.ID)
	return tx.Exec(ctx, `INSERT INTO hook_turns (id, hook_id, holder, at, settings) VALUES (?, ?, ?, ?, ?)`,
		id, h.id, h.holder.String(), s.clock.Now().UnixMilli(), sqlite.Proto{Message: h.HookSettings})
}

// end counts a turn towards the hourly limit from now. One that was held for hours has only just been spent.
func (t *turn) end(ctx context.Context, tx *changelog.Tx, now time.Time, messageID string, failure error) error {
	tx.Changed(changeKind, t.holder.ID)
	if err := tx.Exec(ctx, `UPDATE hook_turns SET settings = NULL, at = ? WHERE id = ?`, now.UnixMilli(), t.id); err != nil {
		return err
	}
	return endEvents(ctx, tx, t.hookID, t.id, messageID, failure)
}

// forgetTurns removes a hook's ended turns with their files, except the newest few and those since a time, if one is given.
func (s *Service) forgetTurns(ctx context.Context, hookID string, keep int, since time.Time) error {
	ids, err := sqlite.All(ctx, s.log, sqlite.Column[string], `SELECT id FROM (
		SELECT id, at FROM hook_turns WHERE hook_id = ? AND settings IS NULL ORDER BY position DESC LIMIT -1 OFFSET ?) WHERE ? OR at < ?`,
		hookID, keep, since.IsZero(), since.UnixMilli())
	for _, id := range ids {
		if err == nil {
			err = attachment.Remove(s.root, wholePath(id))
		}
		if err == nil {
			err = s.log.Exec(ctx, `DELETE FROM hook_turns WHERE id = ?`, id)
		}
	}
	return err
}
