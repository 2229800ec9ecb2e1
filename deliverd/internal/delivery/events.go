package delivery

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/google/uuid"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

// follow makes seat the lane's current one, and saves its events until it ends.
func (l *lane) follow(ctx context.Context, seat driver.Seat, launchID string, after int64) {
	ctx, stop := context.WithCancel(ctx)
	current := &runningCLI{Seat: seat, launchID: launchID, stop: stop, ended: make(chan struct{})}
	current.touch()
	l.current.Store(current)
	go func() {
		defer l.wake()
		defer close(current.ended)
		for {
			err := seat.Follow(ctx, after, func(event *pb.SeatEvent) error {
				current.touch()
				if turn := event.GetTurnEnded(); turn != nil {
					current.wasStopped = turn.GetFailure().GetCode() == driver.CodeStopped
				}
				err := l.save(ctx, launchID, event)
				if err == nil {
					after = max(after, event.GetSequence())
				}
				return err
			})
			if err == nil || errors.Is(err, driver.ErrGone) || ctx.Err() != nil {
				return
			}
			// The seat keeps what was not saved, so a full disk only delays an answer.
			slog.Error("a seat's event was not saved, and will be read again", "seat", l.seatID, "error", err)
			wait.For(ctx, retryPause)
		}
	}()
}

// save stores an event with its sequence number in one transaction, so that it counts exactly once.
func (l *lane) save(ctx context.Context, launchID string, event *pb.SeatEvent) error {
	if event.GetSequence() == 0 {
		// The live text of a bot's chat is that of its main seat.
		if !l.isExtra() {
			l.Log.ShowLive(&pb.Delta{BotId: l.botID, Text: event.GetTextDelta(), Part: event.GetPart()})
		}
		return nil
	}
	err := l.Log.Write(ctx, func(tx *changelog.Tx) error {
		if err := l.apply(ctx, tx, launchID, event); err != nil {
			return err
		}
		return l.setSeat(ctx, tx, `event_sequence = ?`, event.GetSequence())
	})
	if !l.isExtra() && (event.GetInterimWords() != "" || event.GetTurnEnded() != nil || event.GetExited() != nil) {
		l.Log.ShowLive(&pb.Delta{BotId: l.botID, Ended: true})
	}
	if event.GetTurnEnded() != nil || event.GetPermissionAsked() != nil {
		l.wake()
	}
	return err
}

func (l *lane) apply(ctx context.Context, tx *changelog.Tx, launchID string, event *pb.SeatEvent) error {
	switch happened := event.GetEvent().(type) {
	case *pb.SeatEvent_TurnStarted:
		if err := l.moveSeat(ctx, tx, turnBegan); err != nil {
			return err
		}
		return l.setSeat(ctx, tx, `conversation_id = ?`, happened.TurnStarted.GetConversationId())
	case *pb.SeatEvent_InterimWords:
		return l.show(ctx, tx, &pb.Item{Kind: pb.ItemKind_ITEM_KIND_INTERIM, Message: happened.InterimWords})
	case *pb.SeatEvent_Steps:
		return l.saveSteps(ctx, tx, launchID, happened.Steps)
	case *pb.SeatEvent_PermissionAsked:
		return l.askOwner(ctx, tx, launchID, happened.PermissionAsked)
	case *pb.SeatEvent_PermissionWithdrawn:
		return withdrawRequest(ctx, tx, permissionCardID(launchID, happened.PermissionWithdrawn))
	case *pb.SeatEvent_Dialog:
		return l.noteDialog(ctx, tx, happened.Dialog)
	case *pb.SeatEvent_TurnEnded:
		return l.endTurn(ctx, tx, happened.TurnEnded)
	case *pb.SeatEvent_Exited:
		// A send that is under way gets its own answer from the seat.
		failed, err := l.failOpen(ctx, tx, happened.Exited.GetReason(), (*record).isAccepted)
		if err != nil || len(failed) == 0 {
			return err
		}
		return l.showFailure(ctx, tx, happened.Exited.GetReason(), false)
	}
	return nil
}

// show adds the bot's words to its chat. Blank words get no bubble.
func (l *lane) show(ctx context.Context, tx *changelog.Tx, item *pb.Item) error {
	if item.Message = strings.TrimSpace(item.GetMessage()); item.GetMessage() == "" {
		return nil
	}
	seat, err := readSeat(ctx, tx, l.seatID)
	if err != nil {
		return err
	}
	item.Id, item.Direction, item.Via = uuid.NewString(), pb.Direction_DIRECTION_INCOMING, seat.harness
	if l.isExtra() {
		item.SeatId = l.seatID
	}
	return timeline.Add(ctx, tx, l.botID, item)
}
