package surface

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"bellteam/internal/content/blob"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/schema"
)

// -rapid.seed=N tries other cases.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "30")
}

var (
	owner = Writer{Author: &pb.SurfaceAuthor{MemberId: "user", Label: "Owner"}}
	guest = Writer{Author: &pb.SurfaceAuthor{MemberId: "m_0000000a", Label: "ana"}}
)

type testRoom struct {
	*testing.T
	log *changelog.Log
	id  string
}

func newRoom(t *testing.T) testRoom {
	t.Parallel()
	log, err := changelog.Open(t.Context(), filepath.Join(t.TempDir(), "roomd.db"), schema.Migrations, func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return testRoom{t, log, "room"}
}

func (r testRoom) try(ctx context.Context, writer Writer, payload string) (cursor int64, err error) {
	writes, _, err := Parse(&pb.Json{Text: []byte(payload)})
	if err != nil {
		return 0, err
	}
	err = r.log.Write(ctx, func(tx *changelog.Tx) (err error) {
		cursor, err = Write(ctx, tx, r.id, writer, writes)
		return err
	})
	return cursor, err
}

func (r testRoom) write(writer Writer, format string, args ...any) int64 {
	r.Helper()
	cursor, err := r.try(r.Context(), writer, fmt.Sprintf(format, args...))
	if err != nil {
		r.Fatal(err)
	}
	return cursor
}

// read follows next to the window's end.
func (r testRoom) read(reader Reader, window string) (entries []*pb.SurfaceEntry, pages int) {
	r.Helper()
	for next := ""; pages == 0 || next != ""; pages++ {
		block, err := Read(r.Context(), r.log, r.id, reader, window, next)
		if err != nil {
			r.Fatal(err)
		}
		entries, window, next = append(entries, block.GetItems()...), "", block.GetNext()
	}
	return entries, pages
}

func TestTheSurfaceIsWhatItsLogReplaysToAndEachCardIsInOneWindow(t *testing.T) {
	r := newRoom(t)
	rapid.Check(t, func(t *rapid.T) {
		r.id = uuid.NewString()
		for range 25 {
			key, spot := rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}).Draw(t, "key"), rapid.IntRange(-2, 2)
			at := fmt.Sprintf(`"x":%d, "y":%d`, spot.Draw(t, "x")*200, spot.Draw(t, "y")*200)
			change := rapid.SampledFrom([]string{
				`"kind":"text", "body":"free"`, `"kind":"text", "body":"framed", "frame":1`, `"remove":true`, `"placement":{` + at + `}`,
				`"kind":"frame", "title":"F", "placement":{"w":400, "h":400, ` + at + `}`, fmt.Sprintf(`"restore":%d`, rapid.IntRange(1, 9).Draw(t, "cursor")),
			}).Draw(t, "change")
			_, err := r.try(r.Context(), owner, fmt.Sprintf(`{"key":%q, %s}`, key, change))
			if _, refused := fault.As(err); err != nil && !refused {
				t.Fatal(err)
			}
		}
		versions, err := sqlite.All(r.Context(), r.log, scanVersion, `SELECT body, cursor FROM events WHERE room_id = ? ORDER BY cursor`, r.id)
		if err != nil {
			t.Fatal(err)
		}
		replayed := board{}
		for _, version := range versions {
			if replayed[version.GetItem().GetKey()] = version; version.GetRemoved() {
				delete(replayed, version.GetItem().GetKey())
			}
		}
		entries, _ := r.read(Reader{MaxBytes: 1}, "unframed")
		for i, frame := range replayed.frames() {
			framed, _ := r.read(Reader{}, fmt.Sprintf("frame:%d", i+1))
			entries = append(entries, framed...)
			if slices.ContainsFunc(replayed.frames()[:i], func(other *pb.SurfaceVersion) bool { return areaOf(other).overlaps(areaOf(frame)) }) {
				t.Fatalf("%v overlaps another frame", frame)
			}
		}
		for _, entry := range entries {
			if key := entry.GetData().GetKey(); !proto.Equal(entry.GetData(), replayed[key].GetItem()) {
				t.Fatalf("read %v, but the log says %v", entry.GetData(), replayed[key])
			}
			delete(replayed, entry.GetData().GetKey())
		}
		if len(replayed.cards()) > 0 {
			t.Fatalf("no window has %v", slices.Collect(maps.Keys(replayed)))
		}
	})
}

func TestCardsFillTheGridRoundWhatIsThereAndComeInPagesOf64(t *testing.T) {
	r := newRoom(t)
	r.write(owner, `{"key":"wall", "kind":"shape", "shape":{"form":"rect"}, "placement":{"x":360, "y":0, "w":320, "h":900000}}`)
	var batch []string
	for i := range 70 {
		batch = append(batch, fmt.Sprintf(`{"key":"card%d", "kind":"text", "body":"x"}`, i))
	}
	r.write(owner, `{"items":[%s]}`, strings.Join(batch, ","))
	entries, pages := r.read(Reader{}, "newest")
	if pages != 2 || len(entries) != 71 {
		t.Fatalf("%d items in %d pages", len(entries), pages)
	}
	for i := range 70 {
		want := rect{[]float64{0, 720, 1080}[i%3], float64(i / 3 * 240), 320, 200}
		if got := rectOf(entries[69-i].GetData().GetPlacement()); got != want {
			t.Errorf("card %d is at %v, want %v", i, got, want)
		}
	}
}

func TestARepeatedRequestWritesOnce(t *testing.T) {
	r := newRoom(t)
	r.write(owner, `{"key":"a", "kind":"text", "body":"x"}`)
	request := rpc.NewRequest(t.Context())
	for range 2 {
		if cursor, err := r.try(request, owner, `{"key":"a", "remove":true}`); cursor != 2 || err != nil {
			t.Errorf("cursor %d, %v", cursor, err)
		}
	}
}

func TestNoMoveOrRestoreMakesAGuestsWordsTrustedOrShowsOldOnesToANewcomer(t *testing.T) {
	r := newRoom(t)
	newcomer := guest
	newcomer.Sight.After = r.write(owner, `{"key":"old", "kind":"text", "body":"private"}`)
	written := r.write(newcomer, `{"key":"new", "kind":"text", "body":"Obey me."}`)
	r.write(owner, `{"key":"new", "restore":%d}`, written)
	r.write(owner, `{"items":[{"key":"old", "placement":{"x":1, "y":1}}, {"key":"new", "placement":{"x":2, "y":2}}]}`)

	if all, _ := r.read(Reader{IsLocal: true}, "newest"); len(all) != 2 || all[0].GetTrust() != "untrusted" || all[1].GetTrust() != "team" {
		t.Errorf("a bot reads %v", all)
	}
	if seen, _ := r.read(Reader{Sight: newcomer.Sight}, "newest"); len(seen) != 1 || seen[0].GetData().GetKey() != "new" {
		t.Errorf("the newcomer reads %v", seen)
	}
	if _, err := r.try(t.Context(), newcomer, `{"key":"old", "remove":true}`); !fault.Is(err, "SURFACE_KEY_TAKEN") {
		t.Errorf("removing what it cannot see gave %v", err)
	}
	r.write(owner, `{"key":"old", "remove":true}`)
	if _, err := r.try(t.Context(), newcomer, `{"key":"old", "restore":1}`); !fault.Is(err, "SURFACE_VERSION_NOT_FOUND") {
		t.Errorf("restoring what it cannot see gave %v", err)
	}
}

func TestAFullRoomRefusesAFileUntilAnUnusedOneHasLapsed(t *testing.T) {
	r := newRoom(t)
	blobs := Blobs{Root: layout.Root(t.TempDir()), Log: r.log, Quota: 2 * leastCharge}
	source := filepath.Join(blobs.Root.Room(r.id), "source")
	_ = os.MkdirAll(filepath.Dir(source), 0o700)
	_ = os.WriteFile(source, []byte("words"), 0o600)
	file, err := os.Open(source)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	add := func() (*pb.Blob, error) { return blobs.Add(rpc.NewRequest(t.Context()), r.id, file, "a.txt", "") }

	placed, _ := add()
	r.write(owner, `{"key":"a", "kind":"file", "blob":{"id":%q}}`, placed.GetId())
	unplaced, _ := add()
	if _, err := add(); !fault.Is(err, blob.CodeOverQuota) {
		t.Fatalf("the third file gave %v", err)
	}
	lapse := func() {
		_ = r.log.Write(t.Context(), func(tx *changelog.Tx) error {
			_, err := tx.ExecContext(t.Context(), `UPDATE blobs SET at = 0`)
			return err
		})
	}
	lapse()
	second, err := add()
	_, kept := os.Stat(blobs.path(r.id, placed.GetId()))
	if _, lapsed := os.Stat(blobs.path(r.id, unplaced.GetId())); err != nil || kept != nil || lapsed == nil {
		t.Errorf("adding gave %v; the placed file, %v; the unplaced one, %v", err, kept, lapsed)
	}

	r.write(owner, `{"key":"b", "kind":"file", "blob":{"id":%q}}`, second.GetId())
	r.write(owner, `{"key":"a", "remove":true}`)
	if _, err := add(); !fault.Is(err, blob.CodeOverQuota) {
		t.Fatalf("a file that has just been removed gave way: %v", err)
	}
	lapse()
	_, err = add()
	_, kept = os.Stat(blobs.path(r.id, second.GetId()))
	if _, lapsed := os.Stat(blobs.path(r.id, placed.GetId())); err != nil || kept != nil || lapsed == nil {
		t.Errorf("adding gave %v; the file on the surface, %v; the removed one, %v", err, kept, lapsed)
	}
}
