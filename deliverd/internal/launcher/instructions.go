package launcher

import (
	"context"
	"log/slog"

	"bellteam/deliverd/internal/aiterm"
	"bellteam/deliverd/internal/owner"
	"bellteam/deliverd/internal/prompt"
	pb "bellteam/proto/bellteam/v1"
)

// FollowInstructions gives the worker that rewrites the shared instructions in the CLIs' home when the
// owner's profile or rules change. A running seat is told of the change, but may read the file again,
// as the agents that it starts do.
func (l *Launcher) FollowInstructions(owners *owner.Service) func(context.Context) error {
	return func(ctx context.Context) error {
		err := l.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
			kind := seen.GetChange().GetChanged().GetKind()
			if seen.GetStart() != nil || kind == pb.ChangeKind_CHANGE_KIND_OWNER || kind == pb.ChangeKind_CHANGE_KIND_USER_RULES {
				l.refreshInstructions(ctx, owners)
			}
			return nil
		})
		if ctx.Err() == nil {
			slog.Warn("the CLIs' instructions are now rewritten only at a launch", "error", err)
		}
		<-ctx.Done()
		return nil
	}
}

func (l *Launcher) refreshInstructions(ctx context.Context, owners *owner.Service) {
	home := l.home()
	for _, name := range aiterm.Harnesses() {
		if !home.HasInstructions(name) {
			continue
		}
		if err := home.Instruct(name, prompt.ForAll(ctx, owners).Shared()); err != nil {
			slog.Warn("rewrite a CLI's instructions", "harness", name, "error", err)
		} else if err := l.Homes().FurnishAll(); err != nil {
			slog.Warn("hand the instructions to the bots", "harness", name, "error", err)
		}
	}
}
