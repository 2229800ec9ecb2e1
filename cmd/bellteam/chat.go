package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/content/text"
	"bellteam/internal/timeline/speaker"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// maxPage is the most items that the server gives at once.
const maxPage = 200

type chatCommand struct {
	serverFlags
	chatArgument

	Last   uint `short:"n" default:"20" placeholder:"N" help:"How many of the newest messages to print."`
	Follow bool `short:"f" help:"Go on printing what comes, until Ctrl-C."`
}

func (c *chatCommand) Run(ctx context.Context, s *session) error {
	in, err := c.find(ctx, s)
	if err != nil {
		return err
	}
	t := &transcript{session: s, chat: in, outcomes: map[string]string{}}
	if err := t.printLast(ctx, int(min(c.Last, 1<<30))); err != nil || !c.Follow {
		return err
	}
	return s.Watch(ctx, api.Watcher{
		ChatID:  in.GetId(),
		CatchUp: func() error { return t.printMissed(ctx) },
		Item: func(event *pb.ItemEvent) error {
			if event.GetId() == in.GetId() {
				t.printItem(event.GetItem())
			}
			return nil
		},
	})
}

// A transcript prints each item of a chat once, and later what came of it.
type transcript struct {
	*session
	chat chat
	// newest is the last item that has been printed or passed over.
	newest *pb.Item
	// outcomes has what has been said of an item's end, by its id.
	outcomes map[string]string
}

func (t *transcript) page(ctx context.Context, limit int, direction, id string) (*pb.ListMessagesResponse, error) {
	page := new(pb.ListMessagesResponse)
	query := url.Values{"limit": {strconv.Itoa(limit)}, direction: {id}}
	return page, t.Call(ctx, http.MethodGet, t.chat.path("messages")+"?"+query.Encode(), nil, page)
}

func (t *transcript) printLast(ctx context.Context, count int) error {
	var items []*pb.Item
	for before := ""; ; before = items[0].GetId() {
		page, err := t.page(ctx, max(1, min(count-len(items), maxPage)), "before", before)
		if err != nil {
			return err
		}
		if items = append(page.GetItems(), items...); len(items) >= count || !page.GetHasMore() || len(page.GetItems()) == 0 {
			break
		}
	}
	for i, item := range items {
		if i < len(items)-count {
			t.newest = item
		} else {
			t.printItem(item)
		}
	}
	return nil
}

func (t *transcript) printMissed(ctx context.Context) error {
	page, err := t.page(ctx, maxPage, "after", t.newest.GetId())
	for _, item := range page.GetItems() {
		t.printItem(item)
	}
	return err
}

func (t *transcript) printItem(item *pb.Item) {
	isNew, ended := t.newest == nil || item.GetSequence() > t.newest.GetSequence(), outcome(item)
	if isNew {
		t.newest = item
	} else if ended == "" || ended == t.outcomes[item.GetId()] {
		return
	}
	if ended != "" {
		t.outcomes[item.GetId()] = ended
	}
	switch {
	case t.json:
		_ = printJSON(item) // A closed pipe has ended the process.
	case isNew:
		// A message is indented, so that none of its lines can pass for the heading of another.
		fmt.Print(printable(when(item.GetAt()) + "  " + text.OneLine(t.author(item)) + "\n" + indent(t.body(item)) + indent(ended) + "\n"))
	default:
		fmt.Print(printable(brief(t.body(item)) + "\n" + indent(ended) + "\n"))
	}
}

func (t *transcript) author(item *pb.Item) string {
	bot, sender := t.chat.GetName(), item.GetSender()
	switch {
	case item.GetDirection() == pb.Direction_DIRECTION_SENT:
		return bot + " to " + cmp.Or(item.GetPeerName(), item.GetPeer())
	case item.GetDirection() == pb.Direction_DIRECTION_RECEIVED:
		return cmp.Or(item.GetPeerName(), item.GetPeer()) + " to " + bot
	case item.GetSentBy() != nil:
		return item.GetSentBy().GetName() + ", for you"
	case item.GetPost().GetGuest() != nil:
		return sender.GetName() + " (guest)"
	case item.GetPost().GetSchedule() != nil:
		return cmp.Or(item.GetPost().GetSchedule().GetName(), sender.GetName()) + " (automatic)"
	case item.GetDirection() == pb.Direction_DIRECTION_OUTGOING, sender.GetId() == speaker.Owner:
		return "You"
	default:
		return cmp.Or(sender.GetName(), bot)
	}
}

func (t *transcript) body(item *pb.Item) string {
	if card := item.GetCard(); card != nil {
		return fmt.Sprintf("[%s %s] %s", wire.Name(card.GetKind()), shortID(card), cardSummary(card))
	}
	var lines []string
	if quote := item.GetQuote(); quote != nil {
		lines = append(lines, "> "+quote.GetSender().GetName()+": "+brief(quote.GetText()))
	}
	if item.GetMessage() != "" {
		lines = append(lines, item.GetMessage())
	}
	lines = append(lines, attachmentLines(t.session, item)...)
	if item.GetDelivery() == pb.DeliveryState_DELIVERY_STATE_QUEUED && item.GetReasonMessage() != "" {
		lines = append(lines, "[waits] "+item.GetReasonMessage())
	}
	return strings.Join(lines, "\n")
}

func attachmentLines(s *session, item *pb.Item) (lines []string) {
	for _, image := range item.GetImageUrls() {
		lines = append(lines, "[image] "+s.Address+image)
	}
	for _, file := range item.GetFiles() {
		lines = append(lines, "[file "+file.GetName()+"] "+s.Address+file.GetUrl())
	}
	return lines
}

// outcome says how a card was closed, or why a message failed. It is empty for anything else.
func outcome(item *pb.Item) string {
	switch card := item.GetCard(); {
	case card.GetStatus() == pb.CardStatus_CARD_STATUS_ANSWERED:
		return "[answered] " + card.GetAnswer()
	case card.GetStatus() == pb.CardStatus_CARD_STATUS_WITHDRAWN:
		return "[withdrawn] " + card.GetWithdrawal().GetMessage()
	case item.GetDelivery() == pb.DeliveryState_DELIVERY_STATE_FAILED:
		return "[failed] " + cmp.Or(item.GetReasonMessage(), item.GetReason())
	}
	var failures []string
	for _, member := range item.GetPost().GetDeliveries() {
		if member.GetDelivery() == pb.DeliveryState_DELIVERY_STATE_FAILED {
			failures = append(failures, "[failed for "+memberName(item.GetPost(), member.GetTarget())+"] "+member.GetReasonMessage())
		}
	}
	return strings.Join(failures, "\n")
}
