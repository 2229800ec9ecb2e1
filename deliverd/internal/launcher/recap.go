package launcher

import (
	"context"
	"log/slog"

	"bellteam/deliverd/internal/aiterm"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/throughline"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

// recap gives the short-term memory for a new conversation: Throughline's if it has any, else our own.
func (l *Launcher) recap(ctx context.Context, bot *pb.Bot, launch *pb.Launch) (string, error) {
	record := throughline.Open(l.Shared(), runner.BotOf(launch))
	if record != nil && l.hasHadHooks(ctx, bot) {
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

// hasHadHooks reports whether Throughline can have seen the bot's last turn. It has hooks only for the
// CLIs that Aiterm knows, and a bot that asks runs without any, so its record could only be an old one.
func (l *Launcher) hasHadHooks(ctx context.Context, bot *pb.Bot) bool {
	last, err := delivery.LastHarness(ctx, l.Log, bot.GetId())
	// A bot with no turns here may have a record from before it was imported.
	return (err != nil || aiterm.Supports(last)) && bot.GetProfile().GetPermissions() == pb.Permissions_PERMISSIONS_AUTO
}
