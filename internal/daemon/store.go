package daemon

import (
	"context"
	"io/fs"

	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// OpenStore opens the daemon's database for the life of the process, and serves its change log.
func (p *Process) OpenStore(ctx context.Context, migrations fs.FS) (*changelog.Log, error) {
	log, err := changelog.Open(ctx, p.root.Database(p.name), migrations, p.setWritable)
	if err != nil {
		return nil, err
	}
	p.Defer(log.Close)
	p.Go(log.Maintain)
	pb.RegisterChangeServiceServer(p.GRPC, log)
	return log, nil
}
