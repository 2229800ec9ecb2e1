package delivery

import (
	"context"
	"fmt"
	"time"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/notice"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

func (l *lane) stuckTopic() string  { return "stuck/" + l.seatID }
func (l *lane) dialogTopic() string { return "dialog/" + l.seatID }

// noteDialog tells the owner of a dialog at which the CLI's terminal waits, or takes that back for "".
func (l *lane) noteDialog(ctx context.Context, tx *changelog.Tx, dialog string) error {
	if dialog == "" {
		return notice.Resolve(ctx, tx, l.dialogTopic())
	}
	return notice.Post(ctx, tx, &pb.Notice{
		Topic: l.dialogTopic(), Code: "BOT_AT_DIALOG", BotId: l.botID, SeatId: l.seatID,
		Message: fmt.Sprintf("This bot's CLI waits at a dialog (%.100s). Look at its screen, and stop or restart it.", dialog),
	})
}

// noteIfStuck tells the owner, once in a turn, that it has been silent for StuckAfter. A turn that
// waits for a card is not stuck, and of one at a dialog the owner knows.
func (l *lane) noteIfStuck(ctx context.Context, current *runningCLI) error {
	if waits, err := card.HoldsUp(ctx, l.Log, l.seatID); err != nil || waits {
		current.touch()
		return err
	}
	if l.StuckAfter <= 0 || current.quietFor() < l.StuckAfter {
		return nil
	}
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		if _, working, err := presence(ctx, tx, l.seatID); err != nil || !working {
			return err
		}
		if told, err := notice.Code(ctx, tx, l.dialogTopic()); err != nil || told != "" {
			return err
		}
		return notice.Post(ctx, tx, &pb.Notice{
			Topic: l.stuckTopic(), Code: "BOT_STUCK", BotId: l.botID, SeatId: l.seatID,
			Message: fmt.Sprintf("This bot has been silent for %s in the middle of a turn. "+
				"Look at its screen, and stop or restart it if it is stuck.",
				l.StuckAfter.Round(time.Second)),
		})
	})
}
