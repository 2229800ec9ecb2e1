package importer

import (
	"cmp"
	"errors"
	"path"
	"strings"
	"time"

	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// A Card is a question or a request for a secret.
type Card struct {
	*pb.Card
	Place Place
	// Told is whether the bot heard that its request for a secret was closed.
	Told bool
}

// cardFile has the fields of both kinds.
type cardFile struct {
	ID     string    `json:"id"`
	BotID  string    `json:"botId"`
	At     time.Time `json:"at"`
	Status string    `json:"status"`

	Question   string    `json:"question"`
	Options    []string  `json:"options"`
	AllowOther *bool     `json:"allowOther"`
	Answer     string    `json:"answer"`
	AnsweredAt time.Time `json:"answeredAt"`
	Other      bool      `json:"other"`

	RoomID       string `json:"roomId"`
	ToolID       string `json:"toolId"`
	Label        string `json:"label"`
	Message      string `json:"message"`
	Notification string `json:"notification"`
}

// Cards gives the cards that show in a room, or for "" those that show in their bots' chats.
func (im *Import) Cards(roomID string) []Card {
	if im.cards == nil {
		im.cards = map[string][]Card{}
		im.readCards("state/owner-questions", asQuestion)
		im.readCards("state/secret-requests", im.asSecret)
	}
	return im.cards[roomID]
}

func (im *Import) readCards(folder string, convert func(cardFile, *pb.Card) error) {
	for _, entry := range im.list(folder) {
		name := path.Join(folder, entry)
		id, isCard := strings.CutSuffix(entry, ".json")
		if !isCard {
			continue
		}
		var f cardFile
		err := ReadJSON(im.From(name), &f)
		f.Status = strings.ToLower(strings.TrimSpace(f.Status))
		card := &pb.Card{
			Id: cmp.Or(f.ID, id), BotId: f.BotID, BotName: im.Identify(Identity{ID: f.BotID}).GetName(),
			At: timestamp(f.At), Status: pb.CardStatus_CARD_STATUS_OPEN,
		}
		switch err = cmp.Or(err, convert(f, card)); {
		case err != nil:
			im.Unreadable(name, err)
		case !layout.IsID(card.GetId()) || card.GetAt() == nil:
			im.Leave(name, "the card needs an id and a time")
		case !im.Has(Bots, f.BotID) && card.GetRoomId() == "":
			im.Leave(name, "its bot has been deleted")
		default:
			if !im.Has(Bots, f.BotID) && card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN {
				card.Status, card.ClosedAt = pb.CardStatus_CARD_STATUS_WITHDRAWN, card.GetAt()
			}
			im.Take(name)
			im.cards[card.GetRoomId()] = append(im.cards[card.GetRoomId()], Card{card, Place{Name: name}, f.Notification == "sent"})
		}
	}
}

func asQuestion(f cardFile, card *pb.Card) error {
	card.Kind, card.Options = pb.CardKind_CARD_KIND_QUESTION, f.Options
	card.Proposal = &pb.Proposal{Title: f.Question, Format: pb.DetailFormat_DETAIL_FORMAT_TEXT}
	card.Choosing = &pb.Choosing{AllowOther: f.AllowOther == nil || *f.AllowOther}
	switch f.Status {
	case "open":
	case "answered":
		card.Status, card.Answer, card.Other = pb.CardStatus_CARD_STATUS_ANSWERED, f.Answer, f.Other
		card.ClosedAt = cmp.Or(timestamp(f.AnsweredAt), card.GetAt())
	default:
		return errors.New("status must be open or answered")
	}
	return nil
}

// asSecret moves the card of a room that has been deleted to its bot's chat.
func (im *Import) asSecret(f cardFile, card *pb.Card) error {
	card.Kind, card.ToolId = pb.CardKind_CARD_KIND_SECRET, f.ToolID
	card.Proposal = &pb.Proposal{Title: f.Label, Reason: f.Message, Format: pb.DetailFormat_DETAIL_FORMAT_TEXT}
	if im.Has(Rooms, f.RoomID) {
		card.RoomId = f.RoomID
	}
	if !layout.IsID(f.ToolID) {
		return errors.New("toolId cannot name a folder")
	}
	switch f.Status {
	case "pending":
		return nil
	case "submitted", "cancelled":
	default:
		return errors.New("status must be pending, submitted or cancelled")
	}
	card.Status, card.Answer, card.ClosedAt = pb.CardStatus_CARD_STATUS_ANSWERED, f.Status, card.GetAt()
	return nil
}
