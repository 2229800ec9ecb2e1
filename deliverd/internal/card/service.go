package card

import (
	"context"
	"slices"
	"strings"

	"bellteam/deliverd/internal/bot"
	"bellteam/internal/changelog"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Service serves CardService.
type Service struct {
	pb.UnimplementedCardServiceServer
	Log  *changelog.Log
	Bots *bot.Store
}

// OpenCard opens a card for another daemon.
func (s Service) OpenCard(ctx context.Context, request *pb.OpenCardRequest) (*pb.OpenCardResponse, error) {
	card := request.GetCard()
	if card.GetId() == "" || card.GetKind() == pb.CardKind_CARD_KIND_UNSPECIFIED || len(card.GetOptions()) == 0 {
		return nil, fault.Invalid("CARD_INVALID", "A card needs an id, a kind and options.")
	}
	if _, err := s.Bots.Get(ctx, card.GetBotId()); err != nil {
		return nil, err
	}
	err := s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		card, err = Open(ctx, tx, card, "")
		return err
	})
	return &pb.OpenCardResponse{Card: card}, err
}

// ListCards gives the open cards.
func (s Service) ListCards(ctx context.Context, _ *pb.ListCardsRequest) (*pb.ListCardsResponse, error) {
	cards, err := sqlite.All(ctx, s.Log, sqlite.Message[pb.Card], `SELECT card FROM cards INDEXED BY cards_open WHERE open ORDER BY position`)
	return &pb.ListCardsResponse{Cards: cards}, err
}

// GetCard gives one card.
func (s Service) GetCard(ctx context.Context, request *pb.GetCardRequest) (*pb.GetCardResponse, error) {
	card, err := Get(ctx, s.Log, request.GetCardId())
	return &pb.GetCardResponse{Card: card}, err
}

// AnswerCard takes the first answer, and refuses any other.
func (s Service) AnswerCard(ctx context.Context, request *pb.AnswerCardRequest) (*pb.AnswerCardResponse, error) {
	response := new(pb.AnswerCardResponse)
	return response, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		card, err := Get(ctx, tx, request.GetCardId())
		if err != nil {
			return err
		}
		response.Card = card
		if !IsOpen(card) {
			return refuseUnlessRepeat(ctx, tx, card)
		}
		if !slices.Contains(card.GetOptions(), request.GetChoice()) {
			return fault.Invalid("CARD_ANSWER_INVALID", "choice must be one of %s.", strings.Join(card.GetOptions(), ", "))
		}
		card.Status, card.Answer = pb.CardStatus_CARD_STATUS_ANSWERED, request.GetChoice()
		return saveClosed(ctx, tx, card, rpc.RequestID(ctx))
	})
}

func refuseUnlessRepeat(ctx context.Context, db sqlite.Querier, card *pb.Card) error {
	var isRepeat bool
	err := db.QueryRowContext(ctx, `SELECT answer_request = ? FROM cards WHERE id = ?`, rpc.RequestID(ctx), card.GetId()).Scan(&isRepeat)
	if err != nil || isRepeat {
		return err
	}
	return fault.Conflict("CARD_CLOSED", "This card has been answered already, or nobody waits for it any more.")
}
