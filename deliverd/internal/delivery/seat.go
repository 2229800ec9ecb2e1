package delivery

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
)

// seatRow is what is stored of a seat. The migration that makes the table explains each column.
type seatRow struct {
	harness, conversationID, told string
	chainID, ownerChainID         string
	itemsThrough                  int64
	restartWanted, wanted         bool
	activeAt                      time.Time

	launchID                           string
	online                             bool
	driver, model, effort, permissions string
	outdated                           bool
	eventSequence                      int64
	turnStartedAt                      sql.NullInt64
}

// readSeat gives the zero row for a seat that has never been launched.
func readSeat(ctx context.Context, db sqlite.Querier, id string) (seatRow, error) {
	var s seatRow
	var activeAt int64
	err := db.QueryRowContext(ctx, `SELECT harness, conversation_id, told, chain_id, owner_chain_id, items_through, restart_wanted, wanted, active_at,
		launch_id, online, driver, model, effort, permissions, outdated, event_sequence, turn_started_at FROM seats WHERE id = ?`, id).
		Scan(&s.harness, &s.conversationID, &s.told, &s.chainID, &s.ownerChainID, &s.itemsThrough, &s.restartWanted, &s.wanted, &activeAt,
			&s.launchID, &s.online, &s.driver, &s.model, &s.effort, &s.permissions, &s.outdated, &s.eventSequence, &s.turnStartedAt)
	if errors.Is(err, sql.ErrNoRows) {
		return s, nil
	}
	s.activeAt = time.UnixMilli(activeAt)
	return s, err
}

// requireSeat refuses a seat that is not the bot's. The main one is there before it has a row.
func requireSeat(ctx context.Context, db sqlite.Querier, botID, seatID string) error {
	var known bool
	err := db.QueryRowContext(ctx, `SELECT ?1 = ?2 OR EXISTS (SELECT 1 FROM seats WHERE bot_id = ?1 AND id = ?2)`, botID, seatID).Scan(&known)
	if err == nil && !known {
		return fault.NotFound("SEAT_NOT_FOUND", "This bot has no seat %.100q.", seatID)
	}
	return err
}

// setSeat changes columns of the lane's seat.
func (l *lane) setSeat(ctx context.Context, tx *changelog.Tx, assignments string, args ...any) error {
	_, err := tx.ExecContext(ctx, `UPDATE seats SET `+assignments+` WHERE id = ?`, append(args, l.seatID)...)
	return err
}

// saveSeat is setSeat in a transaction of its own.
func (l *lane) saveSeat(ctx context.Context, assignments string, args ...any) error {
	return l.Log.Write(ctx, func(tx *changelog.Tx) error { return l.setSeat(ctx, tx, assignments, args...) })
}
