// Package seat is the process that holds one CLI for the direct driver, and outlives deliverd.
package seat

import (
	"context"

	"bellteam/internal/daemon"
	"bellteam/internal/layout"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

// Run serves SeatService on the socket that the process has inherited.
func Run(ctx context.Context, _ layout.Root) error {
	listener, err := daemon.InheritedListener(daemon.FileGRPC)
	if err != nil {
		return err
	}
	server := rpc.NewServer()
	pb.RegisterSeatServiceServer(server, pb.UnimplementedSeatServiceServer{})
	defer context.AfterFunc(ctx, server.Drain)()
	return server.Serve(listener)
}
