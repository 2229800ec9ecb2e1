package launcher

import (
	"context"
	"log/slog"

	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/throughline"
	"bellteam/deliverd/internal/timeline"
	pb "bellteam/proto/bellteam/v1"
)

// recap gives the short-term memory for a new conversation: Throughline's if it has any, else our own.
// A bot that asks runs without hooks, so Throughline's record of it could only be an old one.
func (l *Launcher) recap(ctx context.Context, bot *pb.Bot) (string, error) {
	record := throughline.Open(l.Shared(), bot.GetProject())
	if record != nil && bot.GetProfile().GetPermissions() == pb.Permissions_PERMISSIONS_AUTO {
		handoff, err := record.Handoff(ctx)
		if err != nil {
			slog.Warn("Throughline gave no short-term memory", "bot", bot.GetId(), "error", err)
		} else if handoff != "" {
			return prompt.Fence(handoff), nil
		}
	}
	recent, err := timeline.Latest(ctx, l.Log, bot.GetId(), prompt.RecapItems)
	return prompt.Recap(recent), err
}
