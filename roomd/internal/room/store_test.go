package room_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/schema"
)

func TestAFolderThatIsMadeByHandIsAnOwnersRoomWhateverItsName(t *testing.T) {
	ctx, root := t.Context(), layout.Root(t.TempDir())
	log, err := changelog.Open(ctx, root.Database("roomd"), schema.Migrations, func(bool) {})
	expect.NoError(t, err)
	defer log.Close()
	store := &room.Store{Root: root, Log: log, Notices: new(directory.Notices)}
	listIs := func(want ...string) {
		t.Helper()
		rooms, err := store.List(ctx, room.PersonalTeam)
		var got []string
		for _, r := range rooms {
			got = append(got, r.Profile.GetName()+" "+string(r.Kind))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("the rooms are %q (%v), want %q", got, err, want)
		}
	}
	listIs()
	expect.NoError(t, os.MkdirAll(root.Room("qs-copy"), 0o700))
	listIs()
	expect.NoError(t, os.WriteFile(filepath.Join(root.Room("qs-copy"), "room.json"), []byte(`{"name":"Copy"}`), 0o600))
	listIs("Copy owner")
	expect.NoError(t, os.RemoveAll(root.Room("qs-copy")))
	listIs()
}
