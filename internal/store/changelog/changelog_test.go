package changelog

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"go.uber.org/goleak"

	pb "bellteam/proto/bellteam/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errEnough = errors.New("enough")

func mustOpen(t *testing.T, path string) *Log {
	t.Helper()
	log, err := Open(t.Context(), path, os.DirFS("testdata"), func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return log
}

// mustAnnounce logs the changes numbered from first to last, in one transaction.
func mustAnnounce(t *testing.T, log *Log, first, last int) {
	t.Helper()
	err := log.Write(t.Context(), func(tx *Tx) error {
		for n := first; n <= last; n++ {
			tx.Changed(pb.ChangeKind_CHANGE_KIND_BOTS, strconv.Itoa(n))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// follow gives the start of a watch and the numbers of its changes up to last. It calls started in between.
func follow(t *testing.T, log *Log, after *int64, last int, started func()) (start *pb.WatchStart, numbers []int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := log.Follow(ctx, after, func(seen *pb.WatchResponse) error {
		if seen.GetStart() != nil {
			start = seen.GetStart()
			started()
			return nil
		}
		n, _ := strconv.Atoi(seen.GetChange().GetChanged().GetId())
		if numbers = append(numbers, n); n == last {
			return errEnough
		}
		return nil
	})
	if !errors.Is(err, errEnough) {
		t.Fatalf("the watch ended with %v after %v", err, numbers)
	}
	return start, numbers
}

func TestAWatcherGoesOnFromItsPositionAfterARestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	log := mustOpen(t, path)
	mustAnnounce(t, log, 1, 3)
	_ = log.Close()

	log = mustOpen(t, path)
	start, got := follow(t, log, new(int64(1)), 4, func() { mustAnnounce(t, log, 4, 4) })
	if start.GetResync() || start.GetEnd() != 3 || !slices.Equal(got, []int{2, 3, 4}) {
		t.Errorf("started with %v and got %v, want the end at 3 and 2 to 4", start, got)
	}
}

func TestAWatcherThatLagsHoldsNobodyUpAndMissesNothing(t *testing.T) {
	log := mustOpen(t, filepath.Join(t.TempDir(), "test.db"))
	const count = 3 * watcherBuffer
	_, got := follow(t, log, nil, count, func() { mustAnnounce(t, log, 1, count) })
	if len(got) != count || !slices.IsSorted(got) {
		t.Errorf("got %d changes, want %d in order: %v", len(got), count, got)
	}
}

func TestAWriteThatFailsIsNeitherSavedNorAnnounced(t *testing.T) {
	log := mustOpen(t, filepath.Join(t.TempDir(), "test.db"))
	_, got := follow(t, log, nil, 2, func() {
		_ = log.Write(t.Context(), func(tx *Tx) error {
			tx.Changed(pb.ChangeKind_CHANGE_KIND_BOTS, "1")
			_, err := tx.ExecContext(t.Context(), `INSERT INTO things VALUES ('lost')`)
			return errors.Join(err, errEnough)
		})
		mustAnnounce(t, log, 2, 2)
	})
	var saved int
	if err := log.QueryRowContext(t.Context(), `SELECT count(*) FROM things`).Scan(&saved); err != nil || saved != 0 || !slices.Equal(got, []int{2}) {
		t.Errorf("%d rows were saved (error %v) and %v announced, want none and [2]", saved, err, got)
	}
}

func TestAPositionThatTheLogDoesNotReachIsToldToResync(t *testing.T) {
	for after, wantResync := range map[int64]bool{0: true, 2: true, 3: false, 99: true} {
		log := mustOpen(t, filepath.Join(t.TempDir(), "test.db"))
		mustAnnounce(t, log, 1, 3)
		if err := log.prune(t.Context(), time.Now().Add(time.Hour)); err != nil {
			t.Fatal(err)
		}
		start, got := follow(t, log, &after, 4, func() { mustAnnounce(t, log, 4, 4) })
		if start.GetResync() != wantResync || !slices.Equal(got, []int{4}) {
			t.Errorf("after %d: resync is %v and the changes %v, want %v and [4]", after, start.GetResync(), got, wantResync)
		}
	}
}

func TestAChangeThatV01StoredHasItsKind(t *testing.T) {
	log := mustOpen(t, filepath.Join(t.TempDir(), "test.db"))
	names := []string{
		"bots", "rooms", "owner", "user-rules", "trash", "control", "harnesses", "cards", "notices", "history", "logins",
		"memory", "setup", "schedules", "keys", "documents", "room-log", "signals", "surface", "guests", "teams",
	}
	for _, name := range names {
		// Change{changed: {kind: name}} in v0.1's encoding, where both were field 1.
		stored := append([]byte{0x0a, byte(len(name) + 2), 0x0a, byte(len(name))}, name...)
		if _, err := log.db.Exec(`INSERT INTO changes (at, change) VALUES (0, ?)`, stored); err != nil {
			t.Fatal(err)
		}
	}
	var read []string
	err := log.catchUp(t.Context(), 0, int64(len(names)), func(seen *pb.WatchResponse) error {
		read = append(read, KindName(kindOf(seen.GetChange())))
		return nil
	})
	if err != nil || !slices.Equal(read, names) {
		t.Errorf("read %q, %v", read, err)
	}
}
