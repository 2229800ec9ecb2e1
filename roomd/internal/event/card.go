package event

import (
	"context"

	"bellteam/internal/content/cardview"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const typeCard = "card"

// ShowCard puts a card of deliverd's in its room's timeline, or shows there that it has closed.
// Once closed it stays so, whichever news comes first.
func ShowCard(ctx context.Context, tx *changelog.Tx, card *pb.Card) error {
	shown, err := readPost(ctx, tx, `events WHERE id = ?`, card.GetId())
	item, isOpen := cardview.Item(card), card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN
	switch {
	case err != nil:
		return err
	case shown == nil:
		item.Sequence, err = add(ctx, tx, card.GetRoomId(), entry{id: card.GetId(), kind: typeCard, senderID: card.GetBotId(), body: item})
	case isOpen || shown.GetCard().GetStatus() != pb.CardStatus_CARD_STATUS_OPEN:
		return nil
	default:
		item.Sequence = shown.GetSequence()
	}
	if err != nil {
		return err
	}
	tx.Announce(&pb.Change{Change: &pb.Change_RoomItem{RoomItem: &pb.RoomItem{RoomId: card.GetRoomId(), Item: item, Created: shown == nil}}})
	tx.Changed(ChangeKind, card.GetRoomId())
	if isOpen {
		tx.Alert(changelog.AlertOf(item))
	}
	_, err = tx.ExecContext(ctx, `UPDATE events SET body = ?, open_card = ? WHERE id = ?`, sqlite.Proto{Message: item}, isOpen, card.GetId())
	return err
}

// OpenCards gives the ids of the cards that show as open: in one room, or in all for "".
func OpenCards(ctx context.Context, db sqlite.Querier, roomID string) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT id FROM events INDEXED BY open_cards WHERE open_card AND ? IN ('', room_id)`, roomID)
}
