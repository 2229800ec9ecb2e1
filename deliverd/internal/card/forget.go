package card

import (
	"context"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Rooms gives the rooms that have had a card.
func Rooms(ctx context.Context, db sqlite.Querier) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT DISTINCT room_id FROM cards WHERE room_id != ''`)
}

// ForgetRoom deletes the closed cards of a room that is gone for good. A secret's card stays, since the secret does.
func ForgetRoom(ctx context.Context, log *changelog.Log, roomID string) error {
	closed, err := sqlite.All(ctx, log, sqlite.Message[pb.Card],
		`SELECT card FROM cards WHERE room_id = ? AND room_id != '' AND NOT open`, roomID)
	if err != nil {
		return err
	}
	return log.Write(ctx, func(tx *changelog.Tx) error {
		for _, card := range closed {
			if card.GetKind() == pb.CardKind_CARD_KIND_SECRET {
				continue
			}
			if err := tx.Exec(ctx, `DELETE FROM cards WHERE id = ?`, card.GetId()); err != nil {
				return err
			}
		}
		return nil
	})
}
