package daemon

import (
	"context"
	"log/slog"
	"os"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"

	"bellteam/internal/store/database"
	"bellteam/internal/store/sqlite"
)

// DatabaseHealth is the gRPC health service that stops serving once a daemon's database is found damaged.
const DatabaseHealth = "database"

const (
	// inspectEvery is how often a database is read whole when nothing points to damage.
	inspectEvery = 24 * time.Hour
	// The first inspection waits a second for each of so many bytes, so that a long one does not slow a start.
	bytesPerSecondOfDelay = 1 << 20
	// inspectionRest is the least time between two inspections that errors lead to.
	inspectionRest = 10 * time.Second
)

// watchDatabase has the daemon's database inspected soon after the start, daily, and whenever an error is logged.
// Every error that a daemon cannot explain is logged, whether a request or a worker met it.
func (p *Process) watchDatabase() {
	failed, corrupt := make(chan struct{}, 1), make(chan struct{}, 1)
	slog.SetDefault(slog.New(errorWatcher{slog.Default().Handler(), func(err error) {
		suspicion := failed
		if sqlite.IsDamaged(err) {
			suspicion = corrupt
		}
		select {
		case suspicion <- struct{}{}:
		default:
		}
	}}))
	p.Go(func(ctx context.Context) error {
		if damage := p.awaitDamage(ctx, failed, corrupt); damage != nil {
			slog.Error("the database is damaged", "error", damage)
			p.health.SetServingStatus(DatabaseHealth, grpc_health_v1.HealthCheckResponse_NOT_SERVING)
		}
		<-ctx.Done()
		return nil
	})
}

// awaitDamage gives nil when ctx ends. An error alone proves nothing, since it may come from a search index.
func (p *Process) awaitDamage(ctx context.Context, failed, corrupt <-chan struct{}) error {
	path := p.root.Database(p.name)
	inspection := time.NewTimer(0)
	defer inspection.Stop()
	if file, err := os.Stat(path); err == nil {
		inspection.Reset(time.Duration(file.Size()/bytesPerSecondOfDelay) * time.Second)
	}
	var inspectedAt time.Time
	for {
		var err error
		select {
		case <-ctx.Done():
			return nil
		case <-failed:
			err = database.Verify(ctx, p.root, p.name)
		case <-corrupt:
			inspection.Reset(time.Until(inspectedAt.Add(inspectionRest)))
		case <-inspection.C:
			if err = database.Verify(ctx, p.root, p.name); err == nil {
				err = sqlite.Check(ctx, path, nil)
			}
			inspectedAt = time.Now()
			inspection.Reset(inspectEvery)
		}
		if database.IsDamage(err) {
			return err
		}
	}
}

// An errorWatcher sees each error that is logged.
type errorWatcher struct {
	slog.Handler
	see func(error)
}

func (w errorWatcher) Handle(ctx context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if err, isError := attr.Value.Any().(error); isError {
			w.see(err)
		}
	}
	return w.Handler.Handle(ctx, record)
}
