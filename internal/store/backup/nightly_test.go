package backup_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"bellteam/internal/store/backup"
	pb "bellteam/proto/bellteam/v1"
)

func TestEachNightMakesOneBackupAndAFailureCostsNoOldOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = 24 * time.Hour
		var full atomic.Bool
		reported := make(chan string, 20)
		keeper := backup.NewKeeper(&backup.Keeper{
			Folder: t.TempDir(), Nights: 7,
			Create: func(_ context.Context, file string) error {
				if full.Load() {
					return errors.New("no room")
				}
				return os.WriteFile(file, nil, 0o600)
			},
			Zone:   func(context.Context) *time.Location { return time.FixedZone("", 9*60*60) },
			Report: func(_ context.Context, problem *pb.Fault) { reported <- problem.GetCode() },
		})
		newReports := func() (codes []string) {
			for len(reported) > 0 {
				codes = append(codes, <-reported)
			}
			return codes
		}
		go func() { _ = keeper.Run(t.Context()) }()
		after := func(wait time.Duration, want ...string) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			names, _ := filepath.Glob(keeper.Folder + "/*")
			for i, name := range names {
				names[i] = filepath.Base(name)
			}
			if len(names) > 3 {
				names = []string{names[0], names[1], names[len(names)-1]}
			}
			if !slices.Equal(names, want) {
				t.Fatalf("the first two and the last are %q, want %q", names, want)
			}
		}

		// The clock starts at 09:00 in that zone, so a night has been missed.
		after(2*time.Hour, "nightly-20000101-010000Z.tar.gz")
		_, _ = keeper.StartBackup(t.Context(), nil)
		const byHand = "manual-20000101-020000Z.tar.gz"
		after(day, byHand, "nightly-20000101-010000Z.tar.gz", "nightly-20000101-190000Z.tar.gz")
		after(9*day, byHand, "nightly-20000104-190000Z.tar.gz", "nightly-20000110-190000Z.tar.gz")

		newReports()
		full.Store(true)
		after(2*day, byHand, "nightly-20000104-190000Z.tar.gz", "nightly-20000110-190000Z.tar.gz")
		full.Store(false)
		after(day, byHand, "nightly-20000105-190000Z.tar.gz", "nightly-20000113-190000Z.tar.gz")
		if reports, want := newReports(), []string{"BACKUP_FAILED", "BACKUP_FAILED", ""}; !slices.Equal(reports, want) {
			t.Errorf("the reports are %q, want %q", reports, want)
		}
	})
}

func TestBackupsFromAClockThatRanAheadDoNotPushOutTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		create := func(_ context.Context, file string) error { return os.WriteFile(file, nil, 0o600) }
		keeper := backup.NewKeeper(&backup.Keeper{
			Folder: t.TempDir(), Nights: 2, Create: create,
			Zone:   func(context.Context) *time.Location { return time.UTC },
			Report: func(context.Context, *pb.Fault) {},
		})
		if err := create(t.Context(), keeper.Folder+"/nightly-20010204-040000Z.tar.gz"); err != nil {
			t.Fatal(err)
		}
		go func() { _ = keeper.Run(t.Context()) }()
		time.Sleep(30 * time.Hour)
		if kept, _ := filepath.Glob(keeper.Folder + "/nightly-2000*"); len(kept) != 2 {
			t.Errorf("of the true nights it keeps %q", kept)
		}
	})
}
