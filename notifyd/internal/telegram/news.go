package telegram

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"google.golang.org/grpc"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/picture"
	"bellteam/internal/content/text"
	"bellteam/internal/content/untrusted"
	"bellteam/internal/daemon"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/timeline/quote"
	"bellteam/notifyd/internal/push"
	"bellteam/notifyd/internal/telegram/botapi"
	"bellteam/notifyd/internal/telegram/styled"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// maxParts is how many messages one text may fill. Of a longer one the first is sent, and the whole as a file.
	maxParts = 4
	maxName  = 80
)

// follow sends the news of one daemon's log until ctx ends. A new pairing begins at the log's end.
func (s *session) follow(ctx context.Context, name string, conn grpc.ClientConnInterface) error {
	position, err := s.store.position(ctx, name)
	if err != nil {
		return err
	}
	watch := &pb.WatchRequest{
		After:   position,
		Only:    []pb.ChangeKind{pb.ChangeKind_CHANGE_KIND_ALERTS, pb.ChangeKind_CHANGE_KIND_CARDS},
		Salvage: position != nil,
	}
	changelog.FollowRequest(ctx, conn, watch, func(seen *pb.WatchResponse) (err error) {
		switch change := seen.GetChange(); {
		case change.GetAlert() != nil:
			err = s.relay(ctx, change.GetAlert())
		case change.GetChanged() != nil:
			err = s.showCard(ctx, change.GetChanged().GetId())
		case seen.GetStart() != nil && position == nil && name == daemon.Deliverd:
			err = s.showOpenCards(ctx)
		}
		// A final fault says that the message or the card has gone, with its bot or room.
		if err != nil && !isFinal(err) {
			return err
		}
		position = new(seen.GetPosition())
		return s.store.setPosition(ctx, name, *position)
	})
	return nil
}

// relay sends what an alert is about. Cards come by their own changes.
func (s *session) relay(ctx context.Context, alert *pb.Alert) error {
	muted, quiet, err := s.Silence.Of(ctx, alert)
	if err != nil {
		return err
	}
	from := chatOf(alert.GetSenderId(), alert.GetRoomId())
	// One failed post has an alert from each member that it failed with.
	out := outgoing{key: "item/" + alert.GetId() + "/" + alert.GetSenderId(), about: subject{chat: from}, silent: quiet || muted}
	switch alert.GetKind() {
	case pb.AlertKind_ALERT_KIND_NOTICE:
		return s.relayNotice(ctx, out, alert)
	case pb.AlertKind_ALERT_KIND_REPLY, pb.AlertKind_ALERT_KIND_MENTION:
		if chosen, err := s.store.chosen(ctx); err != nil || muted && from != chosen {
			return err
		}
		return s.relayItem(ctx, out, alert)
	default:
		return nil
	}
}

func (s *session) relayNotice(ctx context.Context, out outgoing, alert *pb.Alert) error {
	standing, err := s.notices.ListNotices(ctx, &pb.ListNoticesRequest{})
	for _, notice := range standing.GetNotices() {
		if notice.GetId() == alert.GetId() && notice.GetTopic() != noticeTopic {
			words := push.Body(alert, s.setup.Account.Language) + "\n" + notice.GetMessage()
			return s.sendLong(ctx, out, s.title(ctx, notice.GetBotId(), ""), styled.Plain(words), words)
		}
	}
	return err
}

func (s *session) relayItem(ctx context.Context, out outgoing, alert *pb.Alert) error {
	item, err := s.itemOf(ctx, alert)
	if err != nil {
		return err
	}
	title := s.title(ctx, alert.GetSenderId(), alert.GetRoomId())
	if alert.GetCode() != "" {
		words := push.Body(alert, s.setup.Account.Language) + "\n" + failureOf(item, alert)
		return s.sendLong(ctx, out, title, styled.Plain(words), words)
	}
	if sender := item.GetSender(); untrusted.IsGuest(sender.GetId()) {
		title = fmt.Sprintf(s.words.guest, text.Cut(sender.GetName(), maxName)) + " · " + s.title(ctx, "", alert.GetRoomId())
	}
	out.about.itemID = item.GetId()
	words := quote.InText(item)
	if err := s.sendLong(ctx, out, title, styled.FromMarkdown(words), words); err != nil {
		return err
	}
	return s.sendAttachments(ctx, out, title, item)
}

func (s *session) itemOf(ctx context.Context, alert *pb.Alert) (*pb.Item, error) {
	if roomID := alert.GetRoomId(); roomID != "" {
		found, err := s.posts.GetPost(ctx, &pb.GetPostRequest{RoomId: roomID, MessageId: alert.GetId()})
		if isFinal(err) && alert.GetCode() != "" {
			return nil, nil // The alert of a failed post has its delivery's id.
		}
		return found.GetItem(), err
	}
	found, err := s.messages.GetMessage(ctx, &pb.GetMessageRequest{BotId: alert.GetSenderId(), MessageId: alert.GetId()})
	return found.GetItem(), err
}

// failureOf says why work has failed. The item is the error itself, or the message that has failed.
func failureOf(item *pb.Item, alert *pb.Alert) string {
	if item.GetKind() == pb.ItemKind_ITEM_KIND_INTERIM {
		return item.GetMessage()
	}
	return cmp.Or(item.GetReasonMessage(), alert.GetCode())
}

// title names who speaks, and where. It leaves out a name that cannot be found.
func (s *session) title(ctx context.Context, botID, roomID string) string {
	var names []string
	if botID != "" {
		if found, err := s.bots.GetBot(ctx, &pb.GetBotRequest{BotId: botID, OmitAvatar: true}); err == nil {
			names = append(names, text.Cut(found.GetBot().GetProfile().GetName(), maxName))
		}
	}
	if roomID != "" {
		if found, err := s.rooms.GetRoom(ctx, &pb.GetRoomRequest{RoomId: roomID, OmitAvatar: true}); err == nil {
			names = append(names, roomTitle(text.Cut(found.GetRoom().GetProfile().GetName(), maxName)))
		}
	}
	return cmp.Or(strings.Join(names, " · "), "BellTeam")
}

// sendLong sends a text of any length. Each part has the title, so that no bot's words pass for another's.
func (s *session) sendLong(ctx context.Context, out outgoing, title string, body *styled.Text, source string) error {
	parts := body.Split(styled.MaxLength - text.Length(title) - 1)
	isTooLong := len(parts) > maxParts
	if isTooLong {
		parts = parts[:1]
	}
	for i, part := range parts {
		as := out
		if i > 0 {
			as = out.part(i)
		}
		if err := s.send(ctx, as, new(styled.Text).AddAs(styled.Bold, title).Add("\n").Join(part)); err != nil {
			return err
		}
	}
	if !isTooLong {
		return nil
	}
	return passOverRefusal(ctx, s.sendDocument(ctx, out.part("whole"), title+"\n"+s.words.whole, "message.md", []byte(source)))
}

func (s *session) sendAttachments(ctx context.Context, out outgoing, title string, item *pb.Item) error {
	images := picture.Paths(item.GetImageUrls())
	for i := range len(images) + len(item.GetFiles()) {
		as := out.part(fmt.Sprint("file", i))
		as.silent = out.silent || i > 0 || item.GetMessage() != ""
		var err error
		if i < len(images) {
			err = s.sendKept(ctx, as, title, "image"+filepath.Ext(images[i]), images[i], true)
		} else {
			file := item.GetFiles()[i-len(images)]
			err = s.sendKept(ctx, as, title, file.GetName(), attachment.Path(layout.Relative, file), false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sendKept sends a stored image or file. An image that is too large or too narrow for a photo goes as a file.
func (s *session) sendKept(ctx context.Context, out outgoing, title, name, stored string, isImage bool) error {
	if content, err := readKept(s.Root, stored); err == nil {
		if isImage = isImage && len(content) <= botapi.MaxPhotoBytes; isImage {
			err = s.sendPhoto(ctx, out, title, name, content)
		}
		if !isImage || botapi.IsRefusal(err) {
			err = s.sendDocument(ctx, out, title, name, content)
		}
		if !botapi.IsRefusal(err) {
			return err
		}
	}
	words := fmt.Sprintf(s.words.notAttached, name)
	return s.sendLong(ctx, out, title, styled.Plain(words), words)
}

// readKept follows no link that a bot has put in a file's place.
func readKept(root layout.Root, stored string) ([]byte, error) {
	file, _, err := attachment.OpenKept(attachment.Locate(root, stored))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, attachment.MaxBytes))
}
