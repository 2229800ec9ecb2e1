package telegram

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"bellteam/internal/fault"
	"bellteam/notifyd/internal/telegram/botapi"
	"bellteam/notifyd/internal/telegram/styled"
	pb "bellteam/proto/bellteam/v1"
)

// What a card's buttons do. The card is the one that their message stands for.
const (
	// actionOption answers with the option of that index.
	actionOption = "option"
	// actionOffer allows, and adds the rules of the offer with that id.
	actionOffer = "offer"
	// actionTick shows a set of options as ticked, and actionTicked answers with it. The set is a number, with one bit
	// for each option. So two taps on one button do the same.
	actionTick   = "tick"
	actionTicked = "ticked"
)

const codeCardClosed = "CARD_CLOSED"

func isOpen(card *pb.Card) bool { return card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN }

func (s *session) card(ctx context.Context, id string) (*pb.Card, error) {
	found, err := s.cards.GetCard(ctx, &pb.GetCardRequest{CardId: id})
	return found.GetCard(), err
}

func (s *session) showOpenCards(ctx context.Context) error {
	open, err := s.cards.ListCards(ctx, &pb.ListCardsRequest{})
	for _, card := range open.GetCards() {
		if err := s.showCard(ctx, card.GetId()); err != nil && !isFinal(err) {
			return err
		}
	}
	return err
}

// showCard brings a card's message up to date: it sends an open card, and puts the outcome in place of a closed one's
// buttons. A card that has closed before it was sent is no news.
func (s *session) showCard(ctx context.Context, id string) error {
	s.showing.Lock()
	defer s.showing.Unlock()
	key := "card/" + id
	messageID, err := s.store.sentAs(ctx, key)
	if err != nil {
		return err
	}
	card, err := s.card(ctx, id)
	if isShown := messageID != 0; err != nil || isShown == isOpen(card) {
		return err
	}
	title := s.title(ctx, card.GetBotId(), card.GetRoomId())
	body, overflow := s.words.cardText(card, title)
	if !isOpen(card) {
		return s.edit(ctx, messageID, body, nil)
	}
	_, quiet, err := s.Silence.Of(ctx, &pb.Alert{Kind: pb.AlertKind_ALERT_KIND_CARD})
	if err != nil {
		return err
	}
	out := outgoing{
		key:     key,
		about:   subject{chat: chatOf(card.GetBotId(), card.GetRoomId()), cardID: id},
		silent:  quiet,
		buttons: s.words.cardButtons(card, 0),
	}
	if overflow != "" {
		err := s.sendDocument(ctx, out.part("whole"), title, "card.txt", []byte(overflow))
		if botapi.IsRefusal(err) {
			out.buttons = nil // What cannot be read here is not answered here.
		} else if err != nil {
			return err
		}
	}
	return s.send(ctx, out, body)
}

func (s *session) cardTapped(ctx context.Context, messageID int, action, argument string) error {
	about, err := s.subjectOf(ctx, messageID)
	if err != nil {
		return err
	}
	outdated := fault.NotFound("TELEGRAM_BUTTON_OUTDATED", "%s", s.words.outdated)
	if about == nil || about.cardID == "" {
		return outdated
	}
	card, err := s.card(ctx, about.cardID)
	if err != nil {
		return err
	}
	number, err := strconv.ParseUint(argument, 10, 64)
	answer := &pb.AnswerCardRequest{CardId: card.GetId()}
	switch {
	case !isOpen(card):
	case action == actionTick:
		return s.editButtons(ctx, messageID, s.words.cardButtons(card, number))
	case action == actionTicked:
		answer.Text = strings.Join(tickedOptions(card, number), ", ")
	case action == actionOffer:
		answer.Choice, answer.Offer = allow, argument
	case action == actionOption && err == nil && number < uint64(len(card.GetOptions())):
		answer.Choice = card.GetOptions()[number]
	default:
		return outdated
	}
	return s.answerCard(ctx, answer)
}

// answerCard shows the card as it then stands, also where another answer has come first.
func (s *session) answerCard(ctx context.Context, answer *pb.AnswerCardRequest) error {
	answer.Via = via
	_, err := s.cards.AnswerCard(ctx, answer)
	if fault.Is(err, codeCardClosed) {
		err = fault.Conflict(codeCardClosed, "%s", s.words.cardClosed)
	} else if err != nil {
		return err
	}
	return cmp.Or(s.showCard(ctx, answer.GetCardId()), err)
}

// repliedToCard reports whether it has dealt with a reply to a card. Otherwise the reply is a message like any other.
func (s *session) repliedToCard(ctx context.Context, message *models.Message, id string) (isTaken bool, err error) {
	card, err := s.card(ctx, id)
	switch d := draftOf(message); {
	case err != nil:
		return true, err
	case card.GetKind() == pb.CardKind_CARD_KIND_SECRET:
		// It is probably the secret. No bot gets it, and it does not stay in the chat.
		_, err := request(ctx, s, (*bot.Bot).DeleteMessage, &bot.DeleteMessageParams{ChatID: message.Chat.ID, MessageID: message.ID})
		if err := passOverRefusal(ctx, err); err != nil {
			return true, err
		}
		return true, s.send(ctx, outgoing{key: keyOf(message.ID, "secret")}, styled.Plain(s.words.noSecrets))
	case !isOpen(card):
		// After a crash the reply that has answered the card comes again.
		return card.GetDevice() == device && card.GetOther() && card.GetAnswer() == strings.TrimSpace(d.Text), nil
	case !card.GetChoosing().GetAllowOther() || len(d.Files) > 0 || d.Author != "":
		return true, s.answer(ctx, message.ID, "buttons", s.words.useButtons)
	default:
		return true, s.answerCard(ctx, &pb.AnswerCardRequest{CardId: id, Text: d.Text})
	}
}
