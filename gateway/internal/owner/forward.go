package owner

import (
	"context"
	"mime"
	"path"

	"bellteam/gateway/internal/spool"
	"bellteam/internal/content/attachment"
	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/timeline/quote"
	pb "bellteam/proto/bellteam/v1"
)

const codeForwardInvalid = "FORWARD_INVALID"

// A forwarding is a stored message on its way to another conversation. The two may be in different daemons, so
// gateway fetches it. Its images and files go as uploads, and the copies outlast the conversation that they came from.
type forwarding struct {
	quote         *pb.Quote
	images, files []*pb.Upload
}

type forwardRequest interface {
	GetReplyTo() string
	GetForward() *pb.MessageAddress
}

// fetchForwarded gives what a send forwards, which is empty for most.
func (a *api) fetchForwarded(ctx context.Context, request forwardRequest, uploads *spool.Batch) (f forwarding, err error) {
	if request.GetForward() == nil {
		return f, nil
	}
	if request.GetReplyTo() != "" {
		return f, fault.Invalid(codeForwardInvalid, "A message has either replyTo or forward. Send two messages.")
	}
	item, bot, err := a.findMessage(ctx, request.GetForward())
	if err != nil {
		return f, err
	}
	if f.quote, err = quote.Forward(item, bot); err != nil {
		return f, err
	}
	// Any further ones were added by whoever forwarded it before.
	for _, stored := range picture.Paths(item.GetImageUrls()[:f.quote.GetImageCount()]) {
		image := &pb.Upload{Mime: mime.TypeByExtension(path.Ext(stored))}
		if err := a.spoolKept(stored, image, uploads); err != nil {
			return f, err
		}
		f.images = append(f.images, image)
	}
	for _, kept := range item.GetFiles()[:f.quote.GetFileCount()] {
		file := &pb.Upload{Name: kept.GetName()}
		if err := a.spoolKept(attachment.Path(layout.Relative, kept), file, uploads); err != nil {
			return f, err
		}
		f.files = append(f.files, file)
	}
	return f, nil
}

// findMessage gives an item, and the bot in whose chat it is, if any.
func (a *api) findMessage(ctx context.Context, at *pb.MessageAddress) (*pb.Item, *pb.Identity, error) {
	if at.GetMessageId() == "" || (at.GetBotId() == "") == (at.GetRoomId() == "") {
		return nil, nil, fault.Invalid(codeForwardInvalid, "forward needs a messageId, and either a botId or a roomId.")
	}
	if at.GetRoomId() != "" {
		found, err := a.posts.GetPost(ctx, &pb.GetPostRequest{RoomId: at.GetRoomId(), MessageId: at.GetMessageId()})
		return found.GetItem(), nil, err
	}
	bot, err := a.bots.GetBot(ctx, &pb.GetBotRequest{BotId: at.GetBotId(), OmitAvatar: true})
	if err != nil {
		return nil, nil, err
	}
	profile := bot.GetBot().GetProfile()
	found, err := a.messages.GetMessage(ctx, &pb.GetMessageRequest{BotId: at.GetBotId(), MessageId: at.GetMessageId()})
	return found.GetItem(), &pb.Identity{Id: at.GetBotId(), Name: profile.GetName(), Position: profile.GetPosition()}, err
}

// spoolKept copies a kept image or file to the spool. It follows no link that a bot has put in its place.
func (a *api) spoolKept(stored string, upload *pb.Upload, uploads *spool.Batch) error {
	source, _, err := attachment.OpenKept(attachment.Locate(a.Root, stored))
	if err != nil {
		return fault.NotFound("FORWARD_FILE_GONE",
			"An image or a file of that message is no longer on the server, so nothing was sent. Copy its text instead.")
	}
	defer source.Close()
	return uploads.Stream(upload, source)
}
