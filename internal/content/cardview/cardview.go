// Package cardview gives a card the shapes in which clients and bots read it.
package cardview

import (
	"path/filepath"

	"bellteam/internal/rpc"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// Submitted is the answer of a secret card whose value has been saved.
const Submitted = "submitted"

// ConsentID is the id of the card at which a bot's request waits for the owner's consent.
func ConsentID(requestID string) string { return rpc.DeriveID("consent", requestID) }

// Item is a card as an entry of a bot's or a room's timeline.
func Item(card *pb.Card) *pb.Item {
	item := &pb.Item{
		Id: card.GetId(), Kind: pb.ItemKind_ITEM_KIND_CARD, Direction: pb.Direction_DIRECTION_INCOMING,
		At: card.GetAt(), Message: card.GetProposal().GetTitle(),
	}
	Show(item, card)
	return item
}

// Show brings a card's item up to date.
func Show(item *pb.Item, card *pb.Card) {
	item.Card = card
	sender := &pb.Identity{Id: card.GetBotId(), Name: card.GetBotName()}
	switch card.GetKind() {
	case pb.CardKind_CARD_KIND_QUESTION:
		item.Kind, item.Sender = pb.ItemKind_ITEM_KIND_OWNER_QUESTION, sender
	case pb.CardKind_CARD_KIND_SECRET:
		item.Kind, item.Sender = pb.ItemKind_ITEM_KIND_SECRET_REQUEST, sender
	default:
	}
}

// Question is the shape of a question card.
func Question(card *pb.Card) *pb.OwnerQuestion {
	question := &pb.OwnerQuestion{
		Id: card.GetId(), BotId: card.GetBotId(), Question: card.GetProposal().GetTitle(), Options: card.GetOptions(),
		AllowOther: card.GetChoosing().GetAllowOther(), At: card.GetAt(), Status: card.GetStatus(),
	}
	if card.GetStatus() == pb.CardStatus_CARD_STATUS_ANSWERED {
		question.Answer, question.AnsweredAt, question.Other = new(card.GetAnswer()), card.GetClosedAt(), new(card.GetOther())
	}
	return question
}

// SecretFile is where, within the data folder, the value of a secret card goes.
func SecretFile(card *pb.Card) string {
	return filepath.Join("shared", "tools", card.GetToolId(), "secrets", card.GetId())
}

// HasSecret reports whether a card's SecretFile has been written.
func HasSecret(card *pb.Card) bool {
	return card.GetKind() == pb.CardKind_CARD_KIND_SECRET && card.GetAnswer() == Submitted
}

// Secret is the shape of a secret card. One that was withdrawn counts as cancelled.
func Secret(root layout.Root, card *pb.Card) *pb.SecretRequest {
	request := &pb.SecretRequest{
		Id: card.GetId(), BotId: card.GetBotId(), RoomId: card.GetRoomId(), ToolId: card.GetToolId(),
		Label: card.GetProposal().GetTitle(), Message: card.GetProposal().GetReason(), At: card.GetAt(),
		Status: pb.SecretStatus_SECRET_STATUS_CANCELLED,
	}
	if card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN {
		request.Status = pb.SecretStatus_SECRET_STATUS_PENDING
	} else if HasSecret(card) {
		request.Status, request.Path = pb.SecretStatus_SECRET_STATUS_SUBMITTED, root.Path(SecretFile(card))
	}
	return request
}
