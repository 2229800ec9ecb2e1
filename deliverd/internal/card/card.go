// Package card keeps what waits for the owner's answer. A card is also an item of its bot's timeline,
// unless it belongs to a room.
package card

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/content/cardview"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// The options of an approval.
const (
	Allow = "allow"
	Deny  = "deny"
)

const ChangeKind = pb.ChangeKind_CHANGE_KIND_CARDS

const codeNotFound = "CARD_NOT_FOUND"

var errNotFound = fault.NotFound(codeNotFound, "There is no such card. GET /api/cards lists the open ones.")

// Approval makes a card that asks whether a bot may do something.
func Approval(id, botID string, proposal *pb.Proposal) *pb.Card {
	return &pb.Card{
		Id:           id,
		BotId:        botID,
		Kind:         pb.CardKind_CARD_KIND_APPROVAL,
		Proposal:     proposal,
		Options:      []string{Allow, Deny},
		OffersAlways: true,
	}
}

func IsOpen(card *pb.Card) bool { return card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN }

// Open puts a card before the owner, and gives it as it stands if it was opened before. With a seat,
// it is withdrawn when that seat's turn ends.
func Open(ctx context.Context, tx *changelog.Tx, card *pb.Card, seatID string) (*pb.Card, error) {
	if known, err := Get(ctx, tx, card.GetId()); !fault.Is(err, codeNotFound) {
		return known, err
	}
	card.Status, card.At = pb.CardStatus_CARD_STATUS_OPEN, timestamppb.Now()
	err := tx.Exec(ctx, `INSERT INTO cards (id, bot_id, seat_id, asking_seat_id, room_id, awaited_call_id, open, card)
		VALUES (?, ?, ?, ?, ?, ?, 1, ?)`,
		card.GetId(), card.GetBotId(), seatID, cmp.Or(rpc.PrincipalOf(ctx).SeatID, seatID), card.GetRoomId(), card.GetCallId(),
		sqlite.Proto{Message: card})
	if err != nil {
		return nil, err
	}
	announce(tx, card)
	if card.GetRoomId() != "" {
		return card, nil
	}
	return card, timeline.Add(ctx, tx, card.GetBotId(), cardview.Item(card))
}

// Get gives a card, open or closed.
func Get(ctx context.Context, db sqlite.Querier, id string) (*pb.Card, error) {
	card, err := sqlite.First(sqlite.All(ctx, db, sqlite.Message[pb.Card], `SELECT card FROM cards WHERE id = ?`, id))
	if card == nil && err == nil {
		return nil, errNotFound
	}
	return card, err
}

// GetOfKind is Get, but finds no card of another kind.
func GetOfKind(ctx context.Context, db sqlite.Querier, id string, kind pb.CardKind) (*pb.Card, error) {
	card, err := Get(ctx, db, id)
	if err == nil && card.GetKind() != kind {
		return nil, errNotFound
	}
	return card, err
}

// CountOpen says how many cards wait in a bot's chat.
func CountOpen(ctx context.Context, db sqlite.Querier, botID string) (int32, error) {
	return sqlite.One[int32](ctx, db, `SELECT count(*) FROM cards WHERE open AND bot_id = ? AND room_id = ''`, botID)
}

// SeatsHeldUp gives the ids of the seats whose turns wait for a card. A bot works on beside its other cards.
func SeatsHeldUp(ctx context.Context, db sqlite.Querier) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT seat_id FROM cards WHERE open AND seat_id != ''`)
}

// HoldsUp reports whether one seat's turn waits for a card.
func HoldsUp(ctx context.Context, db sqlite.Querier, seatID string) (bool, error) {
	seats, err := SeatsHeldUp(ctx, db)
	return slices.Contains(seats, seatID), err
}

// Closed gives those of these cards that no longer wait, oldest first.
func Closed(ctx context.Context, db sqlite.Querier, ids []string) ([]*pb.Card, error) {
	list, _ := json.Marshal(ids)
	return sqlite.All(ctx, db, sqlite.Message[pb.Card],
		`SELECT card FROM cards WHERE id IN (SELECT value FROM json_each(?)) AND NOT open ORDER BY position`, string(list))
}

// AllOpen gives the cards that wait, oldest first.
func AllOpen(ctx context.Context, db sqlite.Querier) ([]*pb.Card, error) {
	return sqlite.All(ctx, db, sqlite.Message[pb.Card], `SELECT card FROM cards INDEXED BY cards_open WHERE open ORDER BY position`)
}

func openWhere(ctx context.Context, tx *changelog.Tx, condition string, args ...any) ([]*pb.Card, error) {
	return sqlite.All(ctx, tx, sqlite.Message[pb.Card], `SELECT card FROM cards WHERE open AND `+condition, args...)
}

func saveClosed(ctx context.Context, tx *changelog.Tx, card *pb.Card, answerRequest string) error {
	card.ClosedAt = timestamppb.Now()
	if card.GetStatus() == pb.CardStatus_CARD_STATUS_ANSWERED {
		card.Device = rpc.PrincipalOf(ctx).Device
	}
	return save(ctx, tx, card, answerRequest)
}

// save stores a change to a card, and shows it.
func save(ctx context.Context, tx *changelog.Tx, card *pb.Card, answerRequest string) error {
	err := tx.Exec(ctx, `UPDATE cards SET open = ?, answer_request = ?, card = ? WHERE id = ?`,
		IsOpen(card), answerRequest, sqlite.Proto{Message: card}, card.GetId())
	if err != nil {
		return err
	}
	announce(tx, card)
	return timeline.Update(ctx, tx, card.GetId(), func(item *pb.Item) { cardview.Show(item, card) })
}

func announce(tx *changelog.Tx, card *pb.Card) {
	tx.Changed(ChangeKind, card.GetId())
	if card.GetBotId() != "" {
		tx.Changed(pb.ChangeKind_CHANGE_KIND_BOTS, card.GetBotId())
	}
}

// Import stores a card from the past as it stands, unless it is there. The caller shows it.
func Import(ctx context.Context, tx *changelog.Tx, card *pb.Card) (added bool, err error) {
	return sqlite.Changed(tx.ExecContext(ctx, `INSERT INTO cards (id, bot_id, seat_id, room_id, open, card) VALUES (?, ?, '', ?, ?, ?)
		ON CONFLICT DO NOTHING`, card.GetId(), card.GetBotId(), card.GetRoomId(), IsOpen(card), sqlite.Proto{Message: card}))
}
