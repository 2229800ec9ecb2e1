package launcher

import (
	"context"
	"log/slog"

	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/throughline"
	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

// prepareExtraSeat readies the seat's own folder. The bot's chat is the main seat's past, so its only
// short-term memory is what Throughline has of that folder.
func (l *Launcher) prepareExtraSeat(ctx context.Context, bot *pb.Bot, launch *pb.Launch) error {
	rooms, err := delivery.RoomsOfSeat(ctx, l.Log, bot.GetId(), launch.GetSeatId())
	if err != nil {
		return err
	}
	if err := prompt.WriteSeatFolder(bot, launch.GetDir(), rooms, ""); err != nil {
		return err
	}
	record := throughline.Open(l.Shared(), runner.BotOf(launch))
	if record == nil || l.DriverFor(bot).Resumes() {
		return nil
	}
	handoff, err := record.Handoff(ctx)
	if err != nil {
		slog.Warn("Throughline gave no short-term memory", "seat", launch.GetSeatId(), "error", err)
	}
	if handoff == "" {
		return nil
	}
	return prompt.WriteSeatFolder(bot, launch.GetDir(), rooms, prompt.Fence(handoff))
}
