package admission

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/google/uuid"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
)

const ticketLife = 10 * time.Minute

// A Ticket is one account's right to join once. It outlasts the code that gave it.
type Ticket struct {
	Token, RoomID, Role string
	History             bool
	ExpiresAt           time.Time
}

// grant gives an account a ticket for what a code offers.
func grant(ctx context.Context, tx *changelog.Tx, accountID string, code *Code) (*Ticket, error) {
	t := &Ticket{"qct_" + uuid.NewString(), code.RoomID, code.Role, code.History, time.Now().Add(ticketLife)}
	if _, err := tx.ExecContext(ctx, `DELETE FROM tickets WHERE expires_at < ?`, time.Now().UnixMilli()); err != nil {
		return nil, err
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO tickets VALUES (?, ?, ?, ?, ?, ?)`,
		t.Token, accountID, t.RoomID, t.Role, t.History, t.ExpiresAt.UnixMilli())
	return t, err
}

// redeem uses up an account's ticket.
func redeem(ctx context.Context, tx *changelog.Tx, accountID, token string) (*Ticket, error) {
	t := &Ticket{Token: token}
	err := tx.QueryRowContext(ctx, `DELETE FROM tickets WHERE token = ? AND account_id = ? AND expires_at > ?
		RETURNING room_id, role, history`,
		token, accountID, time.Now().UnixMilli()).Scan(&t.RoomID, &t.Role, &t.History)
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.Invalid("TOKEN_INVALID", "This connect token is unknown, used or expired. Call bellman_connect again.")
	}
	return t, err
}

func deleteTickets(ctx context.Context, tx *changelog.Tx, accountID, roomID string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM tickets WHERE account_id = ? AND room_id = ?`, accountID, roomID)
	return err
}
