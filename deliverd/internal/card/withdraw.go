package card

import (
	"context"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

var (
	askerDeleted  = &pb.Fault{Code: "CARD_BOT_DELETED", Message: "The bot was deleted."}
	targetDeleted = &pb.Fault{Code: "CARD_TARGET_DELETED", Message: "The bot that this is about was deleted."}
)

func isWithdrawn(card *pb.Card) bool { return card.GetStatus() == pb.CardStatus_CARD_STATUS_WITHDRAWN }

// WithdrawCard is WithdrawBecause for another daemon.
func (s Service) WithdrawCard(ctx context.Context, request *pb.WithdrawCardRequest) (*pb.WithdrawCardResponse, error) {
	response := new(pb.WithdrawCardResponse)
	return response, s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if err := WithdrawBecause(ctx, tx, request.GetCardId(), request.GetReason()); err != nil {
			return err
		}
		response.Card, err = Get(ctx, tx, request.GetCardId())
		return err
	})
}

// WithdrawBecause says why nothing comes of a card. It closes one that is open, and takes back the answer of one that
// was allowed, so that no client shows it as if it had been carried out. It leaves any other as it is.
func WithdrawBecause(ctx context.Context, tx *changelog.Tx, id string, reason *pb.Fault) error {
	card, err := Get(ctx, tx, id)
	if err != nil || !IsOpen(card) && card.GetAnswer() != Allow {
		return err
	}
	return withdraw(ctx, tx, reason, card)
}

// TakeBackAllow is WithdrawBecause for a card that was allowed. It passes over any other, and an id that has no card.
func TakeBackAllow(ctx context.Context, tx *changelog.Tx, id string, reason *pb.Fault) error {
	card, err := Get(ctx, tx, id)
	if fault.Is(err, codeNotFound) {
		return nil
	}
	if err != nil || card.GetAnswer() != Allow {
		return err
	}
	return withdraw(ctx, tx, reason, card)
}

// Withdraw closes a card unanswered, if it is open.
func Withdraw(ctx context.Context, tx *changelog.Tx, id string) error {
	return withdrawWhere(ctx, tx, `id = ?`, id)
}

// WithdrawOfSeat closes the cards that belong to a seat's turn.
func WithdrawOfSeat(ctx context.Context, tx *changelog.Tx, seatID string) error {
	return withdrawWhere(ctx, tx, `seat_id = ?`, seatID)
}

// WithdrawOfBot closes a deleted bot's cards, and those that ask to change it.
func WithdrawOfBot(ctx context.Context, tx *changelog.Tx, botID string) error {
	open, err := AllOpen(ctx, tx)
	for _, card := range open {
		switch {
		case err != nil:
		case card.GetBotId() == botID:
			err = withdraw(ctx, tx, askerDeleted, card)
		case card.GetProposal().GetTargetBotId() == botID:
			err = withdraw(ctx, tx, targetDeleted, card)
		}
	}
	return err
}

// ReopenOfBot brings back a restored bot's questions and requests for secrets, since their answers go to it as
// messages. Whatever waited for its other cards has ended.
func ReopenOfBot(ctx context.Context, tx *changelog.Tx, botID string) error {
	closed, err := sqlite.All(ctx, tx, sqlite.Message[pb.Card],
		`SELECT card FROM cards WHERE bot_id = ? AND NOT open AND seat_id = '' AND room_id = ''`, botID)
	for _, card := range closed {
		isAnsweredByMessage := card.GetKind() == pb.CardKind_CARD_KIND_QUESTION || card.GetKind() == pb.CardKind_CARD_KIND_SECRET
		if err == nil && isAnsweredByMessage && card.GetWithdrawal().GetCode() == askerDeleted.GetCode() {
			card.Status, card.Withdrawal, card.ClosedAt = pb.CardStatus_CARD_STATUS_OPEN, nil, nil
			err = save(ctx, tx, card, "")
		}
	}
	return err
}

// CurrentID is for a card that is asked again after it has been withdrawn, each time under an id that follows from
// the last. Given the first id, it gives that of the card which is open or answered, or else the one to open next.
func CurrentID(ctx context.Context, db sqlite.Querier, id string) (string, error) {
	for {
		card, err := Get(ctx, db, id)
		if fault.Is(err, codeNotFound) {
			return id, nil
		}
		if !isWithdrawn(card) {
			return id, err
		}
		id = rpc.DeriveID("asked again", id)
	}
}

func withdrawWhere(ctx context.Context, tx *changelog.Tx, condition, value string) error {
	open, err := openWhere(ctx, tx, condition, value)
	for _, card := range open {
		if err == nil {
			err = withdraw(ctx, tx, nil, card)
		}
	}
	return err
}

func withdraw(ctx context.Context, tx *changelog.Tx, reason *pb.Fault, card *pb.Card) error {
	card.Status, card.Answer, card.Withdrawal = pb.CardStatus_CARD_STATUS_WITHDRAWN, "", reason
	return saveClosed(ctx, tx, card, "")
}
