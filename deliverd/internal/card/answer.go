package card

import (
	"context"
	"slices"
	"strings"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/prompt"
	"bellteam/internal/content/cardview"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeAnswerInvalid = "CARD_ANSWER_INVALID"
	maxAnswer         = 4000
)

// AnswerCard takes the first answer, and refuses any other.
func (s Service) AnswerCard(ctx context.Context, request *pb.AnswerCardRequest) (*pb.AnswerCardResponse, error) {
	via, err := text.Via(request.GetVia())
	if err != nil {
		return nil, err
	}
	if err := s.Calls.awaitRepeat(ctx, request.GetCardId()); err != nil {
		return nil, err
	}
	card, err := s.Close(ctx, request.GetCardId(), func(tx *changelog.Tx, card *pb.Card) error {
		card.Via = via
		switch err := fillAnswer(card, request); {
		case err != nil:
			return err
		case card.GetWanted() != nil:
			return s.settleAccess(ctx, tx, card)
		case card.GetAlways():
			return allowEverything(ctx, tx, card)
		case card.GetOffer() != "":
			return takeOffer(ctx, tx, card)
		case card.GetDenial() != "":
			return s.tellDenial(ctx, tx, card)
		case card.GetKind() == pb.CardKind_CARD_KIND_QUESTION && !card.GetFromCli():
			return s.Tell(ctx, tx, card, card.GetAnswer())
		}
		return nil
	})
	return &pb.AnswerCardResponse{Card: card}, err
}

// Close has answer fill in an open card, and saves it as answered in the same transaction. So whatever
// answer does is done once, however many devices try. A repeat of the request gives the closed card.
func (s Service) Close(ctx context.Context, id string, answer func(*changelog.Tx, *pb.Card) error) (card *pb.Card, err error) {
	err = s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if card, err = Get(ctx, tx, id); err != nil {
			return err
		}
		if !IsOpen(card) {
			return refuseUnlessRepeat(ctx, tx, card)
		}
		if err := answer(tx, card); err != nil {
			return err
		}
		card.Status = pb.CardStatus_CARD_STATUS_ANSWERED
		return saveClosed(ctx, tx, card, rpc.RequestID(ctx))
	})
	return card, err
}

// MessageID is the id of the one message that tells a bot what became of a card.
func MessageID(card *pb.Card) string { return rpc.DeriveID("answer", card.GetId()) }

// Tell sends the seat that asked a message from the owner: the card's title, quoted, and then the answer.
func (s Service) Tell(ctx context.Context, tx *changelog.Tx, card *pb.Card, answer string) error {
	return s.send(ctx, tx, card, MessageID(card), prompt.Answer(card.GetProposal().GetTitle(), answer))
}

func (s Service) send(ctx context.Context, tx *changelog.Tx, card *pb.Card, messageID, message string) error {
	seatID, err := sqlite.One[string](ctx, tx, `SELECT asking_seat_id FROM cards WHERE id = ?`, card.GetId())
	if err != nil {
		return err
	}
	delivery := &pb.Delivery{Id: messageID, BotId: card.GetBotId(), SeatId: seatID}
	envelope := &pb.Envelope{
		Text:   message,
		Labels: []*pb.Label{{Name: "note", Value: prompt.AnswerNote}},
	}
	envelope.WidensReach = widensReach(card)
	if cardview.HasSecret(card) {
		envelope.SecretPath = cardview.SecretFile(card)
	}
	return s.Courier.SendFromOwner(ctx, tx, delivery, envelope, card.GetVia())
}

func fillAnswer(card *pb.Card, request *pb.AnswerCardRequest) error {
	choice, written := request.GetChoice(), strings.TrimSpace(request.GetText())
	offer, reason := request.GetOffer(), strings.TrimSpace(request.GetReason())
	switch {
	case card.GetKind() == pb.CardKind_CARD_KIND_SECRET:
		return fault.Invalid(codeAnswerInvalid, "A secret goes to POST /api/secret-requests/%s/submit.", card.GetId())
	case request.GetAlways() && (!card.GetOffersAlways() || choice != Allow):
		return fault.Invalid(codeAnswerInvalid, "always goes only with allow, on a card that has offersAlways.")
	case offer != "" && (offerOf(card, offer) == nil || choice != Allow || request.GetAlways()):
		return fault.Invalid(codeAnswerInvalid, "offer goes only with allow and without always, and is the id of one of the card's offers.")
	case reason != "" && (card.GetKind() != pb.CardKind_CARD_KIND_APPROVAL || card.GetBotId() == "" || choice != Deny):
		return fault.Invalid(codeAnswerInvalid, "reason goes only with deny, on a bot's approval.")
	case written == "" && slices.Contains(card.GetOptions(), choice):
		card.Answer, card.Always, card.Offer, card.Denial = choice, request.GetAlways(), offer, reason
		return text.Check(text.Rule{Key: "reason", Code: codeAnswerInvalid, Value: reason, Max: maxAnswer})
	case !card.GetChoosing().GetAllowOther():
		return fault.Invalid(codeAnswerInvalid, "Send a choice and no text. The options are %q.", card.GetOptions())
	case choice != "" || written == "":
		return fault.Invalid(codeAnswerInvalid, "Send either a text or a choice. The options are %q.", card.GetOptions())
	}
	card.Answer, card.Other = written, true
	return text.Check(text.Rule{Key: "text", Code: codeAnswerInvalid, Value: written, Max: maxAnswer})
}

// allowEverything frees a card's bot from asking, also for what else it is waiting for.
func allowEverything(ctx context.Context, tx *changelog.Tx, answered *pb.Card) error {
	if err := bot.SetPermissions(ctx, tx, answered.GetBotId(), pb.Permissions_PERMISSIONS_AUTO); err != nil {
		return err
	}
	return allowWaiting(ctx, tx, answered.GetBotId(), func(other *pb.Card) bool {
		return other.GetOffersAlways() && other.GetId() != answered.GetId()
	})
}

// allowWaiting allows those of a bot's open cards that match.
func allowWaiting(ctx context.Context, tx *changelog.Tx, botID string, matches func(*pb.Card) bool) error {
	waiting, err := openWhere(ctx, tx, `bot_id = ?`, botID)
	for _, other := range waiting {
		if err == nil && matches(other) {
			other.Status, other.Answer = pb.CardStatus_CARD_STATUS_ANSWERED, Allow
			err = saveClosed(ctx, tx, other, "")
		}
	}
	return err
}

func refuseUnlessRepeat(ctx context.Context, db sqlite.Querier, card *pb.Card) error {
	isRepeat, err := sqlite.One[bool](ctx, db, `SELECT answer_request = ? FROM cards WHERE id = ?`, rpc.RequestID(ctx), card.GetId())
	if err != nil || isRepeat {
		return err
	}
	if reason := card.GetWithdrawal(); reason != nil {
		return fault.Conflict("CARD_CLOSED", "This card has closed, and nothing was done. %s", reason.GetMessage())
	}
	return fault.Conflict("CARD_CLOSED", "This card has been answered already, or nobody waits for it any more.")
}

// Recode gives a card's fault the prefix of the routes for one kind: CARD_CLOSED becomes OWNER_QUESTION_CLOSED.
func Recode(err error, prefix string) error {
	refusal, isFault := fault.As(err)
	if !isFault || !strings.HasPrefix(refusal.Code, "CARD_") {
		return err
	}
	return &fault.Error{Class: refusal.Class, Code: prefix + strings.TrimPrefix(refusal.Code, "CARD"), Message: refusal.Message}
}
