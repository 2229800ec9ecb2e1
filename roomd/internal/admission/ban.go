package admission

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/member"
)

// A Scope is what a ban covers.
type Scope struct {
	// ByID is the account whose rooms they are, or empty for the owner.
	ByID string
	// RoomID is empty for all of their rooms, also those to come.
	RoomID string
}

// Ban keeps an account out.
func (s Scope) Ban(ctx context.Context, tx *changelog.Tx, accountID string) error {
	tx.Changed(member.ChangeKind, s.RoomID)
	_, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO bans VALUES (?, ?, ?, ?, ?)`,
		rpc.DeriveID("ban", s.ByID, s.RoomID, accountID), s.ByID, s.RoomID, accountID, time.Now().UnixMilli())
	return err
}

// Bans lists the bans of just this scope, oldest first.
func (s Scope) Bans(ctx context.Context, db sqlite.Querier) ([]*gp.Ban, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (*gp.Ban, error) {
		ban, at := new(gp.Ban), int64(0)
		err := rows.Scan(&ban.BanId, &ban.Label, &at)
		ban.At = timestamppb.New(time.UnixMilli(at))
		return ban, err
	}, `SELECT bans.id, label, at FROM bans JOIN accounts ON accounts.id = account_id
		WHERE by_id = ? AND room_id = ? AND revoke_request = '' ORDER BY at`, s.ByID, s.RoomID)
}

// Lift ends a ban of this scope, and reports whether there was one.
func (s Scope) Lift(ctx context.Context, tx *changelog.Tx, banID string) (bool, error) {
	tx.Changed(member.ChangeKind, s.RoomID)
	lifted, err := sqlite.All(ctx, tx, sqlite.Column[string], `DELETE FROM bans WHERE id = ? AND by_id = ? AND room_id = ? RETURNING id`, banID, s.ByID, s.RoomID)
	return len(lifted) > 0, err
}

// RequireWelcome refuses a banned account, and does not say by whom or from what.
func RequireWelcome(ctx context.Context, db sqlite.Querier, rules *charter.Charter, accountID string) error {
	var banned bool
	err := db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM bans WHERE account_id = ? AND (room_id = ? OR (room_id = '' AND by_id = ?)))`,
		accountID, rules.RoomID, rules.AccountID).Scan(&banned)
	if banned {
		return fault.Forbidden("BANNED", "You can't join this room.")
	}
	return err
}
