package member

import (
	"context"
	"database/sql"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// GuestIdentities gives a room's active guests as events name them.
func GuestIdentities(ctx context.Context, db sqlite.Querier, roomID string) ([]*pb.Identity, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (*pb.Identity, error) {
		guest := new(pb.Identity)
		return guest, rows.Scan(&guest.Id, &guest.Name)
	}, `SELECT id, label FROM `+activeGuests, roomID)
}

// NoteMention makes a post the newest that mentions some of a room's guests.
func NoteMention(ctx context.Context, tx *changelog.Tx, roomID, postID string, guests []*pb.Identity) error {
	for _, guest := range guests {
		if err := tx.Exec(ctx, `UPDATE members SET mention_id = ? WHERE room_id = ? AND id = ?`, postID, roomID, guest.GetId()); err != nil {
			return err
		}
	}
	return nil
}

// Relabel gives an account's memberships its new label.
func Relabel(ctx context.Context, tx *changelog.Tx, accountID, label string) error {
	roomIDs, err := sqlite.All(ctx, tx, sqlite.Column[string], `UPDATE members SET label = ? WHERE account_id = ? RETURNING room_id`,
		label, accountID)
	for _, roomID := range roomIDs {
		tx.Changed(ChangeKind, roomID)
	}
	return err
}

// ForgetBriefs empties the briefs of an account's memberships.
func ForgetBriefs(ctx context.Context, tx *changelog.Tx, accountID string) error {
	return tx.Exec(ctx, `UPDATE members SET brief = x'' WHERE account_id = ?`, accountID)
}
