package daemon

import (
	"context"
	"fmt"
	"io/fs"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/database"
	pb "bellteam/proto/bellteam/v1"
)

// OpenStore opens the daemon's database for the life of the process, and serves its change log.
// It makes a new database only if there has never been one.
func (p *Process) OpenStore(ctx context.Context, migrations fs.FS) (*changelog.Log, error) {
	path := p.root.Database(p.name)
	if err := database.Verify(ctx, p.root, p.name); database.IsDamage(err) {
		return nil, fmt.Errorf("%s: %w: `bellteam doctor` says what to do", path, err)
	}
	log, err := changelog.Open(ctx, path, migrations, p.setWritable)
	if err != nil {
		return nil, err
	}
	p.Defer(log.Close)
	p.Go(log.Maintain)
	p.watchDatabase()
	pb.RegisterChangeServiceServer(p.GRPC, log)
	return log, database.Mark(p.root, p.name)
}
