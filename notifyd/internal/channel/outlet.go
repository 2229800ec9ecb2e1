package channel

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"bellteam/internal/content/text"
	"bellteam/internal/daemon"
	"bellteam/internal/rpc"
	"bellteam/internal/wait"
	"bellteam/notifyd/internal/feed"
	"bellteam/notifyd/internal/push"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// maxText leaves room for the link within Pushover's 1,024 characters, and within ntfy's 4,096 bytes.
	maxText       = 700
	noticeTimeout = 5 * time.Second
)

// retryPauses come before the second and the third try.
var retryPauses = [...]time.Duration{time.Second, 4 * time.Second}

// An outlet is a channel at work. It reads the channel anew for each notification, so a change holds at once.
type outlet struct {
	*Service
	id     string
	sender *sender
	// stop ends its feed, and waits for it.
	stop func()
}

func startOutlet(ctx context.Context, s *Service, c *channel) *outlet {
	ctx, cancel := context.WithCancel(ctx)
	o := &outlet{Service: s, id: c.ID, sender: newSender(ctx, c.URL)}
	news := &feed.Feed{
		Name:     o.topic(),
		Since:    c.CreatedAt,
		Outlet:   o,
		Log:      s.Log,
		Silence:  s.Silence,
		Deliverd: s.Deliverd,
		Roomd:    s.Roomd,
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := news.Run(ctx); err != nil && ctx.Err() == nil {
			slog.ErrorContext(ctx, "feed a channel", "channel", o.id, "error", err)
		}
	})
	o.stop = func() {
		cancel()
		running.Wait()
		o.sender.close()
	}
	return o
}

// topic names its notice and its feed.
func (o *outlet) topic() string { return "channel/" + o.id }

// Any is always true: an outlet is somewhere to send to.
func (*outlet) Any(context.Context) (bool, error) { return true, nil }

// Broadcast sends in order. After a failure it gives up on the rest, which would go the same way.
func (o *outlet) Broadcast(ctx context.Context, alerts []*pb.Alert) error {
	for _, alert := range alerts {
		_, c, err := find(o.Root, o.id)
		if err != nil {
			return err
		}
		if c.Problem != "" && alert.GetCode() == codeFailed { // A failing channel is no place for that news.
			continue
		}
		failure := o.deliver(ctx, c, o.compose(ctx, c, alert))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if c = o.note(ctx, c, failure); failure != nil {
			return o.tell(ctx, c.trouble())
		}
	}
	return nil
}

// deliver tries again, unless the channel is known to fail, or the notification may have arrived.
func (o *outlet) deliver(ctx context.Context, c *channel, n notification) error {
	err := o.sender.send(ctx, n)
	for _, pause := range retryPauses {
		if err == nil || c.Problem != "" || errors.Is(err, errNoAnswer) || !wait.For(ctx, pause) {
			break
		}
		err = o.sender.send(ctx, n)
	}
	return err
}

// note keeps how a send went, and gives the channel with that. A success ends the channel's notice.
func (o *outlet) note(ctx context.Context, c *channel, failure error) *channel {
	var problem string
	if failure != nil {
		problem = failure.Error()
	}
	if problem == c.Problem {
		return c
	}
	var err error
	if failure == nil {
		err = o.tell(ctx, nil) // If this fails, the problem stays, and the next success comes here again.
	} else if c.Problem == "" {
		slog.WarnContext(ctx, "a channel fails", "channel", o.id, "error", problem)
	}
	if err == nil {
		_, err = o.edit(o.id, func(stored *channel) error {
			stored.Problem = problem
			return nil
		})
	}
	if err != nil {
		slog.WarnContext(ctx, "note how a notification went", "channel", o.id, "error", err)
	}
	c.Problem = problem
	return c
}

// tell posts the channel's notice, unless it stands. With no trouble, it ends the notice.
func (o *outlet) tell(ctx context.Context, trouble error) error {
	ctx, cancel := context.WithTimeout(ctx, noticeTimeout)
	defer cancel()
	return daemon.Notify(ctx, pb.NewNoticeServiceClient(rpc.AsDaemon(o.Deliverd)), o.topic(), trouble)
}

func (o *outlet) compose(ctx context.Context, c *channel, alert *pb.Alert) notification {
	n := notification{title: text.OneLine(push.Title(alert)), body: push.Body(alert, c.Language)}
	if c.LinkBase != "" {
		n.link = c.LinkBase + push.Path(alert)
	}
	if !c.WithText {
		return n
	}
	switch words := text.Cut(o.textOf(ctx, alert), maxText); {
	case words == "":
	case alert.GetKind() == pb.AlertKind_ALERT_KIND_MENTION: // It may be a guest's, and must not look like a bot's reply.
		n.body += "\n" + words
	default:
		n.body = words
	}
	return n
}

// textOf gives the text of a reply or a post. It gives "" for any other alert, and for a message that has gone.
func (o *outlet) textOf(ctx context.Context, alert *pb.Alert) string {
	ctx = rpc.WithPrincipal(ctx, rpc.Owner)
	isMessage := alert.GetKind() == pb.AlertKind_ALERT_KIND_REPLY || alert.GetKind() == pb.AlertKind_ALERT_KIND_MENTION
	switch {
	case !isMessage || alert.GetCode() != "":
		return ""
	case alert.GetRoomId() != "":
		found, _ := pb.NewPostServiceClient(o.Roomd).GetPost(ctx, &pb.GetPostRequest{RoomId: alert.GetRoomId(), MessageId: alert.GetId()})
		return found.GetItem().GetMessage()
	default:
		request := &pb.GetMessageRequest{BotId: alert.GetSenderId(), MessageId: alert.GetId()}
		found, _ := pb.NewMessageServiceClient(o.Deliverd).GetMessage(ctx, request)
		return found.GetItem().GetMessage()
	}
}
