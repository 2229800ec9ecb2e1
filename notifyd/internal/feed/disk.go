package feed

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/daemon"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

// diskNag is the least time between two pushes about a disk that keeps filling up.
const diskNag = time.Hour

// watchDisk makes the one alert that a daemon cannot save: that its disk is full.
func (f *Feed) watchDisk(ctx context.Context, conn grpc.ClientConnInterface) error {
	var told time.Time
	for {
		stream, err := grpc_health_v1.NewHealthClient(conn).Watch(ctx, &grpc_health_v1.HealthCheckRequest{Service: daemon.StorageHealth})
		for err == nil {
			var health *grpc_health_v1.HealthCheckResponse
			health, err = stream.Recv()
			if health.GetStatus() == grpc_health_v1.HealthCheckResponse_NOT_SERVING && time.Since(told) > diskNag {
				told = time.Now()
				full := &pb.Alert{Kind: pb.AlertKind_ALERT_KIND_NOTICE, Id: "disk-full", Code: changelog.CodeDiskFull, At: timestamppb.Now()}
				f.add([]*pb.Alert{full}, nil)
			}
		}
		if !wait.For(ctx, time.Second) {
			return nil
		}
	}
}
