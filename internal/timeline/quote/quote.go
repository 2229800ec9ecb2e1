// Package quote makes the quotes that replies and forwarded messages carry. A quote is kept apart from the
// text of its message, so that its words never pass for those of whoever quotes them.
package quote

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/timeline/paging"
	"bellteam/internal/timeline/speaker"
	pb "bellteam/proto/bellteam/v1"
)

// maxReplied is how many characters of a message a reply repeats.
const maxReplied = 2000

// Request is a send that may reply or forward.
type Request interface {
	GetReplyTo() string
	GetForwarded() *pb.Quote
}

// For gives the quote of a send into a timeline, or nil if it has none. bot is nil in a room.
func For(ctx context.Context, request Request, in paging.Timeline, bot *pb.Identity) (*pb.Quote, error) {
	if request.GetReplyTo() == "" {
		return request.GetForwarded(), nil
	}
	item, err := in.Get(ctx, request.GetReplyTo())
	if fault.Is(err, paging.CodeNotFound) {
		return nil, fault.NotFound(paging.CodeNotFound, "replyTo names no message of this conversation, so nothing was sent.")
	} else if err != nil {
		return nil, err
	}
	quoted, err := of(item, bot)
	if err != nil {
		return nil, err
	}
	if inner := item.GetQuote(); inner.GetForwarded() && item.GetMessage() == "" {
		quoted.Sender, quoted.Text = inner.GetSender(), inner.GetText()
	}
	quoted.Text = cmp.Or(quoted.GetText(), attachment.Names(item.GetFiles()))
	return Cut(quoted, maxReplied), nil
}

// Forward gives the quote with which an item is passed on. One that was itself forwarded goes as its original.
func Forward(item *pb.Item, bot *pb.Identity) (*pb.Quote, error) {
	if item.GetQuote().GetForwarded() {
		return item.GetQuote(), nil
	}
	quoted, err := of(item, bot)
	if err != nil {
		return nil, err
	}
	quoted.Forwarded, quoted.BotId, quoted.RoomId = true, bot.GetId(), item.GetPost().GetRoom().GetId()
	return quoted, nil
}

func of(item *pb.Item, bot *pb.Identity) (*pb.Quote, error) {
	if item.GetCard() != nil {
		return nil, fault.Invalid("MESSAGE_NOT_QUOTABLE", "A card cannot be replied to or forwarded. Answer it instead.")
	}
	author := authorOf(item, bot)
	return &pb.Quote{
		MessageId:  item.GetId(),
		Sender:     &pb.Identity{Id: author.GetId(), Name: author.GetName(), Position: author.GetPosition()},
		Text:       item.GetMessage(),
		ImageCount: int32(len(item.GetImageUrls())),
		FileCount:  int32(len(item.GetFiles())),
	}, nil
}

// authorOf gives who wrote an item of a room, or of that bot's chat.
func authorOf(item *pb.Item, bot *pb.Identity) *pb.Identity {
	switch direction := item.GetDirection(); {
	case item.GetPost() != nil:
		return item.GetSender()
	case direction == pb.Direction_DIRECTION_OUTGOING:
		return cmp.Or(item.GetSentBy(), &pb.Identity{Id: speaker.Owner})
	case direction == pb.Direction_DIRECTION_RECEIVED:
		return &pb.Identity{Id: item.GetPeer(), Name: item.GetPeerName(), Position: item.GetPeerPosition()}
	case direction == pb.Direction_DIRECTION_INCOMING && item.GetReason() != "":
		return &pb.Identity{Id: speaker.BellTeam, Name: "BellTeam"}
	}
	return bot
}

// Cut gives a quote with at most limit characters of its text. It takes nil too.
func Cut(whole *pb.Quote, limit int) *pb.Quote {
	short := text.Cut(whole.GetText(), limit)
	if short == whole.GetText() {
		return whole
	}
	cut := proto.CloneOf(whole)
	cut.Text = short
	return cut
}

// RepliedID gives the id of the message that an item replies to, or "".
func RepliedID(item *pb.Item) string {
	if item.GetQuote().GetForwarded() {
		return ""
	}
	return item.GetQuote().GetMessageId()
}

// InText gives an item's text below what it forwards, in Markdown, for clients that know no quotes.
func InText(item *pb.Item) string {
	forwarded := item.GetQuote()
	if !forwarded.GetForwarded() {
		return item.GetMessage()
	}
	words := "Forwarded from " + cmp.Or(forwarded.GetSender().GetName(), "the owner") + ":\n" + forwarded.GetText()
	return strings.TrimSpace("> " + strings.ReplaceAll(words, "\n", "\n> ") + "\n\n" + item.GetMessage())
}
