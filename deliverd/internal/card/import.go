package card

import (
	"context"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Import stores a card from the past as it stands, unless it is there. The caller shows it.
func Import(ctx context.Context, tx *changelog.Tx, card *pb.Card) (added bool, err error) {
	return sqlite.Changed(tx.ExecContext(ctx, `INSERT INTO cards (id, bot_id, seat_id, room_id, open, card) VALUES (?, ?, '', ?, ?, ?)
		ON CONFLICT DO NOTHING`, card.GetId(), card.GetBotId(), card.GetRoomId(), IsOpen(card), sqlite.Proto{Message: card}))
}
