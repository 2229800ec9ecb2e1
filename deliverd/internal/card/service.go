package card

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Service serves CardService.
type Service struct {
	Log     *changelog.Log
	Bots    *bot.Store
	Courier Courier
	Calls   *Calls
	Reaches reach.Service
}

// Courier takes the owner's answers to the bots.
type Courier interface {
	// SendFromOwner saves a message and its delivery in tx.
	SendFromOwner(ctx context.Context, tx *changelog.Tx, delivery *pb.Delivery, envelope *pb.Envelope, via string) error
	// TurnBegan gives the start of a seat's turn, or the zero time if it has none.
	TurnBegan(ctx context.Context, db sqlite.Querier, seatID string) (time.Time, error)
}

func (s Service) OpenCard(ctx context.Context, request *pb.OpenCardRequest) (*pb.OpenCardResponse, error) {
	card := request.GetCard()
	if card.GetId() == "" || card.GetKind() == pb.CardKind_CARD_KIND_UNSPECIFIED || len(card.GetOptions()) == 0 {
		return nil, fault.Invalid("CARD_INVALID", "A card needs an id, a kind and options.")
	}
	if isRoomsOwn := card.GetBotId() == "" && card.GetRoomId() != ""; !isRoomsOwn {
		if _, err := s.Bots.Get(ctx, card.GetBotId()); err != nil {
			return nil, err
		}
	}
	err := s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if request.GetAskAgain() {
			if card.Id, err = CurrentID(ctx, tx, card.GetId()); err != nil {
				return err
			}
		}
		card, err = Open(ctx, tx, card, "")
		return err
	})
	return &pb.OpenCardResponse{Card: card}, err
}

func (s Service) ListCards(ctx context.Context, _ *pb.ListCardsRequest) (*pb.ListCardsResponse, error) {
	cards, err := AllOpen(ctx, s.Log)
	return &pb.ListCardsResponse{Cards: cards}, err
}

func (s Service) GetCard(ctx context.Context, request *pb.GetCardRequest) (*pb.GetCardResponse, error) {
	card, err := Get(ctx, s.Log, request.GetCardId())
	return &pb.GetCardResponse{Card: card}, err
}

// OpenForCaller opens a card of the calling bot's that outlasts its turn. A repeat of the request gives the same
// card, and so does asking the same thing while it is open, as each run of a schedule may. also, if set, runs in the
// transaction that first opens it.
func (s Service) OpenForCaller(ctx context.Context, card *pb.Card, also func(*changelog.Tx) error) (opened *pb.Card, err error) {
	asker, err := s.Bots.Get(ctx, rpc.PrincipalOf(ctx).BotID)
	if err != nil {
		return nil, err
	}
	card.Id, card.BotId, card.BotName = rpc.DeriveID("card", rpc.RequestID(ctx)), asker.GetId(), asker.GetProfile().GetName()
	err = s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if opened, err = s.openTwin(ctx, tx, card); err != nil || opened != nil {
			return err
		}
		if opened, err = Open(ctx, tx, card, ""); err != nil || opened != card || also == nil {
			return err
		}
		return also(tx)
	})
	return opened, err
}

// openTwin gives the open card with which the calling seat has asked the same, or nil. For a secret that must have been
// in an earlier turn, since a bot may want two of one kind.
func (s Service) openTwin(ctx context.Context, tx *changelog.Tx, card *pb.Card) (twin *pb.Card, err error) {
	seatID, askedBy := rpc.PrincipalOf(ctx).SeatID, time.Now()
	if card.GetKind() == pb.CardKind_CARD_KIND_SECRET {
		askedBy, err = s.Courier.TurnBegan(ctx, tx, seatID)
	} else if card.GetKind() != pb.CardKind_CARD_KIND_QUESTION {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	open, err := openWhere(ctx, tx, `bot_id = ? AND seat_id = '' AND asking_seat_id = ?`, card.GetBotId(), seatID)
	for _, other := range open {
		same := proto.CloneOf(card)
		same.Id, same.BotName, same.Status, same.At = other.GetId(), other.GetBotName(), other.GetStatus(), other.GetAt()
		if proto.Equal(same, other) && !other.GetAt().AsTime().After(askedBy) {
			return other, nil
		}
	}
	return nil, err
}
