package search

import (
	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// Serve gives a daemon the index of its history. Nothing is read before the daemon is ready.
func Serve(p *daemon.Process, root layout.Root, history History) {
	index := New(root, history)
	pb.RegisterSearchServiceServer(p.GRPC, index)
	p.Go(index.Run)
	p.Defer(index.Close)
}
