package changelog

import (
	"context"
	"log/slog"
	"time"

	"google.golang.org/grpc"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// reconnectPause is short because the next call itself waits for a daemon that is restarting.
	reconnectPause = 20 * time.Millisecond
	failurePause   = time.Second
)

// FollowRemote watches another daemon's log until ctx ends, across that daemon's restarts. A nil
// after starts at the end. Each new connection begins with a WatchStart, and a response that handle
// fails on comes again. If only is given, other kinds are left out.
func FollowRemote(
	ctx context.Context, conn grpc.ClientConnInterface, after *int64, handle func(*pb.WatchResponse) error, only ...pb.ChangeKind,
) {
	FollowRequest(ctx, conn, &pb.WatchRequest{After: after, Only: only}, handle)
}

// FollowRequest is FollowRemote for a whole request, whose position it moves on.
func FollowRequest(
	ctx context.Context, conn grpc.ClientConnInterface, request *pb.WatchRequest, handle func(*pb.WatchResponse) error,
) {
	client := pb.NewChangeServiceClient(conn)
	watch := func() error {
		watching, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := client.Watch(watching, request)
		for err == nil {
			var response *pb.WatchResponse
			if response, err = stream.Recv(); err != nil {
				break
			}
			if err = handle(response); err == nil {
				request.After = new(response.GetPosition())
			}
		}
		return err
	}
	for {
		pause := reconnectPause
		if err := watch(); ctx.Err() == nil && !rpc.IsCutOff(err) && !fault.Is(err, rpc.CodeUnavailable) {
			slog.WarnContext(ctx, "watch a change log", "error", err)
			pause = failurePause
		}
		if !wait.For(ctx, pause) {
			return
		}
	}
}
