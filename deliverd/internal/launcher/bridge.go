package launcher

import (
	"context"
	"log/slog"

	"google.golang.org/grpc"

	"bellteam/internal/settings"
	pb "bellteam/proto/bellteam/v1"
)

// FollowCallBridge learns whether launches get the call bridge. The worker that it gives keeps that
// and the CLIs' home current, and calls outdate when it changes, since a CLI's servers are fixed at launch.
func (l *Launcher) FollowCallBridge(ctx context.Context, supervisor grpc.ClientConnInterface, outdate func(context.Context) error) func(context.Context) error {
	refresh := func(ctx context.Context) (changed bool) {
		feature, err := pb.NewSettingServiceClient(supervisor).GetFeature(ctx, &pb.GetFeatureRequest{FeatureId: settings.CallBridge})
		return err == nil && l.callBridge.Swap(feature.GetEnabled()) != feature.GetEnabled()
	}
	refresh(ctx)
	return func(ctx context.Context) error {
		settings.Follow(ctx, supervisor, func(string) {
			if !refresh(ctx) {
				return
			}
			l.refreshServers(ctx)
			if err := outdate(ctx); err != nil {
				slog.Warn("apply the call bridge's setting", "error", err)
			}
		})
		return nil
	}
}
