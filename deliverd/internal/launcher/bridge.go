package launcher

import (
	"context"
	"log/slog"

	"bellteam/internal/settings"
	pb "bellteam/proto/bellteam/v1"
)

// FollowCallBridge learns whether launches get the call bridge. The worker that it gives keeps that
// and the CLIs' home current, and calls outdate when it changes, since a CLI's servers are fixed at launch.
func (l *Launcher) FollowCallBridge(outdate func(context.Context) error) func(context.Context) error {
	refresh := func() (changed bool) {
		feature, err := settings.In(l.Root).Get(settings.CallBridge)
		return err == nil && l.callBridge.Swap(feature.Enabled) != feature.Enabled
	}
	refresh()
	return func(ctx context.Context) error {
		return l.Log.OnChange(ctx, func() {
			if !refresh() {
				return
			}
			l.refreshServers(ctx)
			if err := outdate(ctx); err != nil {
				slog.Warn("apply the call bridge's setting", "error", err)
			}
		}, pb.ChangeKind_CHANGE_KIND_SETTINGS)
	}
}
