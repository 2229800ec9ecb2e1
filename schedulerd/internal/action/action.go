// Package action does what a schedule or a webhook says, through the daemons that own bots and rooms. Every call
// is idempotent by the run's id, so a job that is taken up again after a crash is not done twice.
package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/runner"
	"bellteam/internal/store/changelog"
	"bellteam/internal/timeline/speaker"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/command"
	"bellteam/schedulerd/internal/schedule"
)

const (
	// retryPause is short because a call itself waits for a daemon that is restarting.
	retryPause    = time.Second
	withdrawLimit = 10 * time.Second
)

// A bot's prompt is from one of these. They have one id, since both only repeat what was set beforehand.
var (
	scheduler = &pb.Identity{Id: speaker.Scheduler, Name: "Scheduler", Role: "BellTeam"}
	webhook   = &pb.Identity{Id: speaker.Scheduler, Name: "Webhook", Role: "BellTeam"}
)

// World is what schedules and webhooks act on.
type World struct {
	Deliverd, Roomd grpc.ClientConnInterface
	Runner          runner.Runner
	Commands        *command.Minders
}

// Confirm asks the daemon that owns the holder.
func (w World) Confirm(ctx context.Context, holder schedule.Holder) (name string, err error) {
	if holder.Kind == schedule.Rooms {
		room, err := w.Room(ctx, holder.ID, false)
		return room.GetProfile().GetName(), err
	}
	bot, err := w.Bot(ctx, holder.ID)
	return bot.GetDisplayName(), err
}

// Members confirms a holder too, and gives the ids of a room's bots.
func (w World) Members(ctx context.Context, holder schedule.Holder) ([]string, error) {
	if holder.Kind == schedule.Rooms {
		room, err := w.Room(ctx, holder.ID, false)
		return room.GetProfile().GetMemberIds(), err
	}
	_, err := w.Bot(ctx, holder.ID)
	return nil, err
}

// Bot gives a bot that is not in the trash.
func (w World) Bot(ctx context.Context, id string) (*pb.Bot, error) {
	found, err := pb.NewBotServiceClient(w.Deliverd).GetBot(ctx, &pb.GetBotRequest{BotId: id, OmitAvatar: true})
	return found.GetBot(), err
}

// Room gives a room, of which a calling bot must be a member or the representative.
func (w World) Room(ctx context.Context, id string, asRepresentative bool) (*pb.Room, error) {
	found, err := pb.NewRoomServiceClient(w.Roomd).GetRoom(ctx, &pb.GetRoomRequest{
		RoomId:           id,
		OmitAvatar:       true,
		AsRepresentative: asRepresentative,
	})
	return found.GetRoom(), err
}

// Notify posts or resolves a notice.
func (w World) Notify(ctx context.Context, topic string, notice *pb.Notice) error {
	_, err := pb.NewNoticeServiceClient(rpc.AsDaemon(w.Deliverd)).SetNotice(ctx, &pb.SetNoticeRequest{Topic: topic, Notice: notice})
	return err
}

// Perform returns when the job has ended.
func (w World) Perform(ctx context.Context, job schedule.Job) (output string, err error) {
	if job.Schedule.Command != nil {
		return persist(ctx, func() (string, error) { return w.runCommand(ctx, job) })
	}
	_, err = w.Tell(ctx, Prompt{
		ID:        job.RunID,
		Holder:    job.Holder,
		Source:    &pb.ScheduleMark{Id: job.Schedule.GetId(), Name: job.Schedule.GetName()},
		Text:      job.Schedule.GetPrompt(),
		Targets:   job.Schedule.GetTargets(),
		Waits:     job.Waits,
		AwaitTurn: job.AwaitTurn,
	})
	return "", err
}

// A Prompt is what a schedule or a webhook says to a bot or in a room.
type Prompt struct {
	// ID is a UUID. A prompt whose id is known is not sent again.
	ID     string
	Holder schedule.Holder
	Source *pb.ScheduleMark
	Text   string
	// Events are a webhook's. They are never part of Text, which is the owner's.
	Events *pb.Quote
	// Targets are the members of a room who are to answer.
	Targets []string
	// Waits and AwaitTurn are as a Job's.
	Waits     func(reason *pb.Fault)
	AwaitTurn func(context.Context) (waited bool, err error)
}

// Tell lasts until the turns that a prompt causes are over. It gives the id of its message, if one was made.
func (w World) Tell(ctx context.Context, prompt Prompt) (messageID string, err error) {
	if prompt.Holder.Kind == schedule.Rooms {
		return persist(ctx, func() (string, error) { return w.post(ctx, prompt) })
	}
	return persist(ctx, func() (string, error) { return prompt.ID, w.deliver(ctx, prompt) })
}

// persist waits out a daemon that is down, since the work may be half done.
func persist(ctx context.Context, work func() (string, error)) (string, error) {
	for {
		result, err := work()
		if !fault.Is(err, rpc.CodeUnavailable) {
			return result, err
		}
		if !wait.For(ctx, retryPause) {
			return result, ctx.Err()
		}
	}
}

// Forget removes what a command has left on disk.
func (w World) Forget(job schedule.Job) { w.Commands.Forget(job.RunID) }

func tag(scheduleID string) string { return fmt.Sprintf("[BellTeam schedule %s]", scheduleID) }

// toBot is the request that delivers the prompt.
func (p Prompt) toBot() *pb.DeliverRequest {
	if p.Source.GetHook() {
		return &pb.DeliverRequest{
			Delivery: &pb.Delivery{Id: p.ID, BotId: p.Holder.ID, Cause: pb.Cause_CAUSE_HOOK},
			Envelope: &pb.Envelope{
				From:   webhook,
				Text:   p.Text,
				Quote:  p.Events,
				Labels: []*pb.Label{{Name: "webhook", Value: p.Source.GetName()}},
			},
		}
	}
	return &pb.DeliverRequest{
		Delivery: &pb.Delivery{Id: p.ID, BotId: p.Holder.ID, Cause: pb.Cause_CAUSE_SCHEDULE},
		Envelope: &pb.Envelope{
			From:   scheduler,
			Text:   tag(p.Source.GetId()) + " " + p.Text,
			Labels: []*pb.Label{{Name: "schedule", Value: cmp.Or(p.Source.GetName(), p.Source.GetId())}},
		},
	}
}

// deliver lasts until the bot's turn is over. So prompts do not pile up behind a slow or paused bot,
// and a turn that fails counts as a failure.
func (w World) deliver(ctx context.Context, prompt Prompt) error {
	defer w.withdrawIfCalledOff(ctx, prompt.ID)
	deliveries := pb.NewDeliveryServiceClient(rpc.AsDaemon(w.Deliverd))
	// A job that is taken up again may have had its turn.
	_, err := deliveries.GetDelivery(ctx, &pb.GetDeliveryRequest{DeliveryId: prompt.ID})
	if fault.Is(err, "DELIVERY_NOT_FOUND") {
		_, err = prompt.AwaitTurn(ctx)
	}
	if err != nil {
		return err
	}
	sending, done := outlastCallOff(ctx)
	defer done()
	if _, err := deliveries.Deliver(sending, prompt.toBot()); err != nil {
		return err
	}
	concerns := func(change *pb.Change) bool { return change.GetDelivery().GetId() == prompt.ID }
	return await(ctx, w.Deliverd, concerns, func() error {
		found, err := deliveries.GetDelivery(ctx, &pb.GetDeliveryRequest{DeliveryId: prompt.ID})
		switch delivery := found.GetDelivery(); {
		case err != nil || delivery.GetState() == pb.DeliveryState_DELIVERY_STATE_DELIVERED:
			return err
		case delivery.GetState() == pb.DeliveryState_DELIVERY_STATE_FAILED:
			return fault.Upstream(delivery.GetReason().GetCode(), "%s", delivery.GetReason().GetMessage())
		default:
			prompt.Waits(delivery.GetReason())
			return errNotYet
		}
	})
}

// outlastCallOff gives the context for a run's send, which gets time to finish if the run is called off.
// One that was cut short could leave a delivery that comes too late to be withdrawn.
func outlastCallOff(ctx context.Context) (context.Context, context.CancelFunc) {
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		if schedule.IsCalledOff(ctx) {
			time.AfterFunc(withdrawLimit, cancel)
		} else {
			cancel()
		}
	})
	return sending, func() { stop(); cancel() }
}

// withdrawIfCalledOff cancels the deliveries of a run's message, if the run has been called off. Those that no
// longer wait refuse. It asks deliverd for them, since a room's post learns only later that they wait.
func (w World) withdrawIfCalledOff(ctx context.Context, messageID string) {
	if !schedule.IsCalledOff(ctx) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawLimit)
	defer cancel()
	// One that is missed still shows as waiting, and the owner can cancel it.
	queue, _ := pb.NewMessageServiceClient(rpc.AsDaemon(w.Deliverd)).ListQueue(ctx, new(pb.ListQueueRequest))
	for _, item := range queue.GetItems() {
		if item.GetGroupId() == messageID {
			_, _ = pb.NewControlServiceClient(rpc.AsDaemon(w.Deliverd)).CancelDelivery(ctx,
				&pb.CancelDeliveryRequest{DeliveryId: item.GetId()})
		}
	}
}

var errNotYet = errors.New("not yet")

// await gives the first result of check that is not errNotYet. It checks at once, and after each
// of the daemon's changes that concerns it.
func await(ctx context.Context, daemon grpc.ClientConnInterface, concerns func(*pb.Change) bool, check func() error) error {
	watching, done := context.WithCancel(ctx)
	defer done()
	result := errNotYet
	changelog.FollowRemote(watching, rpc.AsDaemon(daemon), nil, func(seen *pb.WatchResponse) error {
		if errors.Is(result, errNotYet) && (seen.GetStart() != nil || concerns(seen.GetChange())) {
			if result = check(); !errors.Is(result, errNotYet) {
				done()
			}
		}
		return nil
	})
	if errors.Is(result, errNotYet) {
		return ctx.Err()
	}
	return result
}
