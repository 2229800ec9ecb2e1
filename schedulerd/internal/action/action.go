// Package action does what a schedule says, through the daemons that own bots and rooms. Every call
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

// scheduler is who a bot's scheduled prompt is from.
var scheduler = &pb.Identity{Id: speaker.Scheduler, Name: "Scheduler", Role: "BellTeam"}

// World is the planner's world.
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

// Perform waits out a daemon that is down, since the job may be half done.
func (w World) Perform(ctx context.Context, job schedule.Job) (output string, err error) {
	for {
		switch {
		case job.Holder.Kind == schedule.Rooms:
			err = w.post(ctx, job)
		case job.Schedule.Command != nil:
			output, err = w.runCommand(ctx, job)
		default:
			err = w.deliver(ctx, job)
		}
		if !fault.Is(err, rpc.CodeUnavailable) {
			return output, err
		}
		if !wait.For(ctx, retryPause) {
			return output, ctx.Err()
		}
	}
}

// Forget removes what a command has left on disk.
func (w World) Forget(job schedule.Job) { w.Commands.Forget(job.RunID) }

func tag(job schedule.Job) string { return fmt.Sprintf("[BellTeam schedule %s]", job.Schedule.GetId()) }

// deliver lasts until the bot's turn is over. So prompts do not pile up behind a slow or paused bot,
// and a turn that fails counts as a failure.
func (w World) deliver(ctx context.Context, job schedule.Job) error {
	defer w.withdrawIfCalledOff(ctx, job.RunID)
	deliveries := pb.NewDeliveryServiceClient(rpc.AsDaemon(w.Deliverd))
	// A job that is taken up again may have had its turn.
	_, err := deliveries.GetDelivery(ctx, &pb.GetDeliveryRequest{DeliveryId: job.RunID})
	if fault.Is(err, "DELIVERY_NOT_FOUND") {
		_, err = job.AwaitTurn(ctx)
	}
	if err != nil {
		return err
	}
	sending, done := outlastCallOff(ctx)
	defer done()
	_, err = deliveries.Deliver(sending, &pb.DeliverRequest{
		Delivery: &pb.Delivery{Id: job.RunID, BotId: job.Holder.ID, Cause: pb.Cause_CAUSE_SCHEDULE},
		Envelope: &pb.Envelope{
			From: scheduler, Text: tag(job) + " " + job.Schedule.GetPrompt(),
			Labels: []*pb.Label{{Name: "schedule", Value: cmp.Or(job.Schedule.GetName(), job.Schedule.GetId())}},
		},
	})
	if err != nil {
		return err
	}
	concerns := func(change *pb.Change) bool { return change.GetDelivery().GetId() == job.RunID }
	return await(ctx, w.Deliverd, concerns, func() error {
		found, err := deliveries.GetDelivery(ctx, &pb.GetDeliveryRequest{DeliveryId: job.RunID})
		switch delivery := found.GetDelivery(); {
		case err != nil || delivery.GetState() == pb.DeliveryState_DELIVERY_STATE_DELIVERED:
			return err
		case delivery.GetState() == pb.DeliveryState_DELIVERY_STATE_FAILED:
			return fault.Upstream(delivery.GetReason().GetCode(), "%s", delivery.GetReason().GetMessage())
		default:
			job.Waits(delivery.GetReason())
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
