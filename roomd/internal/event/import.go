package event

import (
	"context"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Import appends a post or a card from the past, unless it is there. It is no news, so nobody is told.
func Import(ctx context.Context, tx *changelog.Tx, roomID string, item *pb.Item) (added bool, err error) {
	kind := typePost
	if item.GetCard() != nil {
		kind = typeCard
	}
	return sqlite.Changed(tx.ExecContext(ctx, `INSERT INTO events (room_id, cursor, id, type, sender_id, at, unrouted, open_card, body)
		VALUES (?1, (SELECT coalesce(max(cursor), 0) + 1 FROM events WHERE room_id = ?1), ?2, ?3, ?4, ?5, 0, ?6, ?7) ON CONFLICT DO NOTHING`,
		roomID, item.GetId(), kind, item.GetSender().GetId(), item.GetAt().AsTime().UnixMilli(),
		item.GetCard().GetStatus() == pb.CardStatus_CARD_STATUS_OPEN, sqlite.Proto{Message: item}))
}
