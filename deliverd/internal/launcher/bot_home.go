package launcher

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/delivery"
	"bellteam/internal/store/homes"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

// ownersHomePoll is how soon an edit in the owner's HOME reaches the bots that are running.
const ownersHomePoll = 5 * time.Second

// MoveConversations takes what v0.1 has left in the owner's HOME to the bots' own. It must come before any launch.
func (l *Launcher) MoveConversations(ctx context.Context) error {
	seats, err := delivery.Conversations(ctx, l.Log, l.Root)
	if err != nil {
		return err
	}
	if err = l.Homes().MoveIn(seats); err != nil {
		return fmt.Errorf("move the bots' conversations from %s to %s: %w", l.Home, l.Root.Homes(), err)
	}
	return nil
}

// FollowOwnersHome gives the worker that brings each change in the owner's HOME to the bots' own.
func (l *Launcher) FollowOwnersHome(bots *bot.Store) func(context.Context) error {
	return func(ctx context.Context) error {
		var furnished string
		for wait.For(ctx, ownersHomePoll) {
			if version := l.Homes().Version(); version != furnished {
				furnished = version
				if err := l.Homes().FurnishAll(); err != nil {
					slog.Warn("bring the bots' HOMEs up to date", "error", err)
				}
			}
			if l.Homes().HasRotatingLogin() {
				l.passOnLogins(ctx, bots)
			}
		}
		return nil
	}
}

// passOnLogins gives the other bots a login that one bot's CLI has refreshed.
func (l *Launcher) passOnLogins(ctx context.Context, bots *bot.Store) {
	everyone, err := bots.List(ctx)
	for _, listed := range everyone {
		if harness := listed.GetProfile().GetHarness(); homes.Rotates(harness) {
			err = errors.Join(err, l.Homes().Lend(listed.GetId(), harness))
		}
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("pass on a refreshed login", "error", err)
	}
}

// lendLogin gives a bot the login of its launch's CLI. An agent that the owner has added is looked for under both its names.
func (l *Launcher) lendLogin(botID string, launch *pb.Launch) error {
	var names []string
	if command := launch.GetAgent().GetCommand(); len(command) > 0 {
		names = []string{launch.GetHarness(), filepath.Base(command[0])}
	}
	return l.Homes().Lend(botID, launch.GetHarness(), names...)
}

// AwaitLogin implements delivery.Launcher.
func (l *Launcher) AwaitLogin(ctx context.Context, harness string) { l.Logins.Await(ctx, harness) }
