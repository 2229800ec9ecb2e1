package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// An exchange is one message that waits for its answers.
type exchange struct {
	*session
	chat chat
	id   string
	// answerers are the bots that have been asked, whose cards keep the answer waiting.
	answerers []string
	// told has the ids of the cards and the answers that have been printed, and the remarks that have been made.
	told map[string]bool
}

// awaitAnswers prints what bots answer to a message. The stream says when to look, and the stored timeline what
// has happened, so nothing depends on the order of events.
func awaitAnswers(ctx context.Context, s *session, in chat, id string) error {
	e := &exchange{session: s, chat: in, id: id, told: map[string]bool{}}
	return s.Watch(ctx, api.Watcher{
		ChatID: in.GetId(),
		CatchUp: func() error {
			if err := e.look(ctx); err != nil {
				return err
			}
			open := new(pb.ListCardsResponse)
			err := s.Call(ctx, http.MethodGet, "/api/cards", nil, open)
			for _, card := range open.GetCards() {
				e.tellOf(card)
			}
			return err
		},
		Item: func(event *pb.ItemEvent) error {
			item := event.GetItem()
			e.tellOf(item.GetCard())
			if event.GetId() == in.GetId() && (item.GetId() == id || slices.Contains(item.GetAnswers(), id)) {
				return e.look(ctx)
			}
			return nil
		},
	})
}

func (e *exchange) isNew(key string) bool {
	told := e.told[key]
	e.told[key] = true
	return !told
}

func (e *exchange) tellOf(card *pb.Card) {
	if card.GetStatus() == pb.CardStatus_CARD_STATUS_OPEN && slices.Contains(e.answerers, card.GetBotId()) && e.isNew(card.GetId()) {
		remark("The bot is waiting for your answer to a card (%s). See `bellteam card show %s`.", cardSummary(card), shortID(card))
	}
}

func (e *exchange) item(ctx context.Context, id string) (*pb.Item, error) {
	found := new(pb.GetMessageResponse)
	err := e.Call(ctx, http.MethodGet, e.chat.path("messages", id), nil, found)
	return found.GetItem(), err
}

// look prints what has come, and gives api.ErrDone when no more will.
func (e *exchange) look(ctx context.Context) error {
	sent, err := e.item(ctx, e.id)
	if err != nil {
		return err
	}
	if e.chat.isRoom() {
		return e.lookInRoom(ctx, sent.GetPost())
	}
	e.answerers = []string{e.chat.GetId()}
	// An answer is saved with the end of its delivery or before it, so it is read second.
	later := new(pb.ListMessagesResponse)
	if err := e.Call(ctx, http.MethodGet, e.chat.path("messages")+"?after="+url.QueryEscape(e.id), nil, later); err != nil {
		return err
	}
	for _, item := range later.GetItems() {
		if slices.Contains(item.GetAnswers(), e.id) {
			e.printAnswer(item, "")
			return api.ErrDone
		}
	}
	switch sent.GetDelivery() {
	case pb.DeliveryState_DELIVERY_STATE_FAILED:
		return api.Final(fault.Upstream(sent.GetReason(), "%s", sent.GetReasonMessage()))
	case pb.DeliveryState_DELIVERY_STATE_DELIVERED:
		remark("The bot finished without an answer.")
		return api.ErrDone
	default:
		return nil
	}
}

func (e *exchange) lookInRoom(ctx context.Context, post *pb.Post) error {
	routing := post.GetRouting()
	e.answerers = routing.GetResponders()
	isOver := routing.GetStatus() != pb.RoutingStatus_ROUTING_STATUS_PENDING
	var failures []error
	if routing.GetStatus() == pb.RoutingStatus_ROUTING_STATUS_FAILED {
		failures = append(failures, fault.Upstream(routing.GetError(), "%s", routing.GetErrorMessage()))
	} else if isOver && len(e.answerers) == 0 {
		remark("It is posted, and nobody is to answer it.")
	}
	for _, member := range post.GetDeliveries() {
		name := memberName(post, member.GetTarget())
		switch state := member.GetDelivery(); {
		case !slices.Contains(e.answerers, member.GetTarget()), e.told[member.GetReplyId()]:
		case member.GetReplyId() != "":
			reply, err := e.item(ctx, member.GetReplyId())
			if err != nil {
				return err
			}
			e.printAnswer(reply, name)
		case state == pb.DeliveryState_DELIVERY_STATE_FAILED:
			failures = append(failures, fmt.Errorf("%s: %s", name, member.GetReasonMessage()))
		case state == pb.DeliveryState_DELIVERY_STATE_DELIVERED:
			e.remarkOnce(name + " finished without an answer.")
		case member.GetReasonMessage() != "":
			e.remarkOnce("The post waits for " + name + ": " + member.GetReasonMessage())
			isOver = false
		default:
			isOver = false
		}
	}
	switch {
	case !isOver:
		return nil
	case len(failures) > 0:
		return api.Final(errors.Join(failures...))
	default:
		return api.ErrDone
	}
}

func (e *exchange) remarkOnce(sentence string) {
	if e.isNew(sentence) {
		remark("%s", sentence)
	}
}

func memberName(post *pb.Post, id string) string {
	for _, member := range post.GetRoom().GetMembers() {
		if member.GetId() == id {
			return member.GetName()
		}
	}
	return id
}

// printAnswer gives a pipe the bot's text as it is. The author is named only where several answer.
func (e *exchange) printAnswer(item *pb.Item, author string) {
	e.told[item.GetId()] = true
	answer := item.GetMessage()
	switch {
	case e.json:
		_ = printJSON(item) // A closed pipe has ended the process.
		return
	case len(e.answerers) > 1:
		answer = author + ": " + answer
	}
	fmt.Println(printableOnTerminal(answer))
	for _, line := range attachmentLines(e.session, item) {
		remark("%s", line)
	}
}
