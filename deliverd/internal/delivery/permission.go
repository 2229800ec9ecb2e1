package delivery

import (
	"context"
	"database/sql"

	"bellteam/deliverd/internal/card"
	"bellteam/internal/changelog"
	"bellteam/internal/rpc"
	"bellteam/internal/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

func permissionCardID(launchID, permissionID string) string {
	return rpc.DeriveID("permission", launchID, permissionID)
}

// askOwner turns a CLI's request for permission into a card.
func (l *lane) askOwner(ctx context.Context, tx *changelog.Tx, launchID string, asked *pb.PermissionAsked) error {
	cardID := permissionCardID(launchID, asked.GetId())
	if _, err := card.Open(ctx, tx, card.Approval(cardID, l.botID, asked.GetProposal()), l.seatID); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO permission_requests (card_id, seat_id, permission_id) VALUES (?, ?, ?)`,
		cardID, l.seatID, asked.GetId())
	return err
}

// passOnDecisions tells the CLI of each of its cards that has closed. One that closed unanswered is a no.
func (l *lane) passOnDecisions(ctx context.Context) error {
	current := l.current.Load()
	if current == nil {
		return nil
	}
	type decision struct {
		permissionID string
		card         *pb.Card
	}
	decisions, err := sqlite.All(ctx, l.Log, func(rows *sql.Rows) (decision, error) {
		d := decision{card: new(pb.Card)}
		err := rows.Scan(&d.permissionID, sqlite.Proto{Message: d.card})
		return d, err
	}, `SELECT permission_id, card FROM permission_requests AS asked CROSS JOIN cards ON cards.id = asked.card_id
		WHERE asked.seat_id = ? AND NOT open`, l.seatID)
	if err != nil {
		return err
	}
	for _, d := range decisions {
		deciding, cancel := context.WithTimeout(ctx, callLimit)
		err := current.Decide(deciding, d.permissionID, d.card.GetAnswer() == card.Allow)
		cancel()
		if err != nil {
			return err
		}
		err = l.Log.Write(ctx, func(tx *changelog.Tx) error {
			_, err := tx.ExecContext(ctx, `DELETE FROM permission_requests WHERE card_id = ?`, d.card.GetId())
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
