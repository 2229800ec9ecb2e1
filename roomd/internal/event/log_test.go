package event_test

import (
	"database/sql"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/schema"
)

// -rapid.seed=N tries other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestALogHasNoGapAndReplaysToTheRoomsMembersAndPosts(t *testing.T) {
	ctx := t.Context()
	log, err := changelog.Open(ctx, filepath.Join(t.TempDir(), "roomd.db"), schema.Migrations, func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	lineUps := rapid.SliceOfN(rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d"}), rapid.ID), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		room := &pb.Room{Id: uuid.NewString(), Profile: new(pb.RoomProfile)}
		var posts []string
		err := log.Write(ctx, func(tx *changelog.Tx) error {
			for _, members := range lineUps.Draw(t, "line-ups") {
				room.Profile.MemberIds, posts = members, append(posts, uuid.NewString())
				if err := event.NoteMembers(ctx, tx, room); err != nil {
					return err
				}
				if err := event.AddPost(ctx, tx, &pb.Item{Id: posts[len(posts)-1], Post: &pb.Post{Room: &pb.RoomSnapshot{Id: room.GetId()}}}); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}

		present, last := map[string]bool{}, 0
		_, err = sqlite.All(ctx, log, func(rows *sql.Rows) (kind string, err error) {
			var cursor int
			var who string
			err = rows.Scan(&cursor, &kind, &who)
			if last++; cursor != last || (kind != "post" && present[who] == (kind == "member_joined")) {
				t.Errorf("event %d is %s of %q at cursor %d, with %v present", last, kind, who, cursor, present)
			}
			if present[who] = true; kind != "member_joined" {
				delete(present, who)
			}
			return kind, err
		}, `SELECT cursor, type, sender_id FROM events WHERE room_id = ? ORDER BY cursor`, room.GetId())
		if got := slices.Sorted(maps.Keys(present)); err != nil || !slices.Equal(got, slices.Sorted(slices.Values(room.GetProfile().GetMemberIds()))) {
			t.Errorf("the log leaves %v in the room (%v), want %v", got, err, room.GetProfile().GetMemberIds())
		}
		shown, err := event.Timeline(log, room.GetId()).Latest(ctx, 200)
		if err != nil || !slices.EqualFunc(shown, posts, func(item *pb.Item, id string) bool { return item.GetId() == id }) {
			t.Errorf("the timeline is %v (%v), want %v", shown, err, posts)
		}
	})
}
