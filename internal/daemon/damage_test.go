package daemon

import (
	"context"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/test/expect"
)

func TestALoggedErrorTurnsHealthRedOnlyIfTheDaemonsOwnDatabaseIsCorrupt(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(NewLogger(io.Discard, Roomd))
	synctest.Test(t, func(t *testing.T) {
		p := &Process{name: Roomd, root: layout.Root(t.TempDir()), health: health.NewServer()}
		path := p.root.Database(p.name)
		db, err := sqlite.Open(t.Context(), path, fstest.MapFS{"migrations/00001_a.sql": {Data: []byte("-- +goose Up\nCREATE TABLE a (b);")}})
		expect.NoError(t, err, db.Close())
		p.watchDatabase()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() { _ = p.workers[0](ctx) }()

		index := p.root.Path("index.db")
		expect.NoError(t, os.WriteFile(index, []byte(strings.Repeat("no database ", 100)), 0o600))
		_, corrupt := sqlite.HasTables(ctx, index)
		isRedAfterAnError := func() bool {
			slog.Warn("read", "error", corrupt)
			time.Sleep(time.Minute)
			state, _ := p.health.Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: DatabaseHealth})
			return state.GetStatus() == grpc_health_v1.HealthCheckResponse_NOT_SERVING
		}
		if isRedAfterAnError() {
			t.Error("another file's damage has turned it red")
		}
		content, err := os.ReadFile(path)
		expect.NoError(t, err)
		copy(content[len(content)-4096:], strings.Repeat("\xff", 4096))
		expect.NoError(t, os.WriteFile(path, content, 0o600))
		if !isRedAfterAnError() {
			t.Error("it is still green")
		}
	})
}
