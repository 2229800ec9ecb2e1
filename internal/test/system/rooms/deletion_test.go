package rooms_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

const overAMonth = 31 * 24 * time.Hour

// awaitRows waits until a daemon's database has so many rows in a table.
func awaitRows(t *testing.T, s *systest.Server, owner, table string, want int) {
	t.Helper()
	db, err := sql.Open("sqlite", "file:"+layout.Root(s.Root).Database(owner)+"?mode=ro&_pragma=busy_timeout(5000)")
	expect.NoError(t, err)
	defer db.Close()
	systest.Eventually(t, func() error {
		var got int
		if err := db.QueryRow(`SELECT count(*) FROM ` + table).Scan(&got); err != nil || got == want {
			return err
		}
		return fmt.Errorf("%s has %d rows, want %d", table, got, want)
	})
}

func TestADeletedRoomReachesNoBotAndKeepsNoSeat(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	both := []*systest.Bot{mio, ren}
	gone, left, kept := s.CreateRoom("Gone", both), s.CreateRoom("Left", both), s.CreateRoom("Kept", both)
	for room, words := range map[*systest.Room]string{gone: "a deleted plan", left: "a former plan", kept: "a living plan"} {
		ren.Seat().Call("sendroommessage", systest.Object{"room": room.ID, "message": words})
	}
	folder := s.StartSeat(mio, gone).Has(202).At("seat").Text("folder")
	s.AwaitSeats(mio, `[{"state":"running"}]`)

	s.CreateGuest("bo").Join(gone.Invite()).Send("action_request", systest.Object{"to": "Ren", "text": "a deleted request"})
	awaitRows(t, s, daemon.Deliverd, "cards", 1)

	s.Do("DELETE "+gone.Path, nil).Has(204)
	awaitRows(t, s, daemon.Deliverd, "cards WHERE open", 0)
	left.Update(systest.Object{"memberIds": systest.IDs(ren)})
	s.AwaitSeats(mio, `[{"state":"stopped"}]`)
	mio.Ask("What is new?")
	if heard := s.AwaitRequest("What is new?").Text(); !strings.Contains(heard, "a living plan") ||
		strings.Contains(heard, "a deleted plan") || strings.Contains(heard, "a former plan") {
		t.Errorf("Mio has read:\n%s", heard)
	}
	expect.Equal(t, "the seat's folder while the room is in the trash", systest.Exists(folder), true)

	quiet := s.CreateRoom("Quiet", nil)
	ana := s.CreateGuest("ana").Join(quiet.Invite())
	key := systest.Object{"idempotency_key": "the-first-send"}
	ana.Send("message", systest.Object{"text": "once"}, key)
	s.Backdate(daemon.Roomd, overAMonth,
		`UPDATE rooms SET deleted_at = deleted_at - ?`, `UPDATE parcels SET at = at - ?`, `UPDATE sends SET at = at - ?`)
	ana.Say("lately")
	ren.Seat().Call("sendroommessage", systest.Object{"room": kept.ID, "message": "lately"})
	s.Run("restart", "roomd")
	s.AwaitSeats(mio, `[]`)
	expect.Equal(t, "the seat's folder after that", systest.Exists(folder), false)
	awaitRows(t, s, daemon.Deliverd, "cards", 0)
	awaitRows(t, s, daemon.Roomd, "parcels", 1)
	awaitRows(t, s, daemon.Roomd, "sends", 1)
	again := systest.Object{"type": "message", "payload": systest.Object{"text": "once"}}
	ana.Refused("bellman_send", ana.With(again, key), "over a week ago")
}

func TestAFileLastsAsLongAsAConversationShowsIt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren})
	s.SetControl(`{"paused":true}`)
	systest.WriteFile(t, filepath.Join(mio.Dir, "report.txt"), "The figures")
	mio.Seat().Call("sendroommessage", systest.Object{"room": room.ID, "message": "", "file": "report.txt"})
	for _, target := range []string{ren.ID, "user"} {
		mio.Seat().Call("sendmessage", systest.Object{"target": target, "message": "", "file": "report.txt"})
	}
	urlOf := func(item systest.JSON) string { return item.List("files")[0].Text("url") }
	posted, passed := urlOf(room.Items()[0]), urlOf(ren.Items()[0])
	private := urlOf(mio.AwaitItem(`{"direction":"incoming", "files":[{}]}`))
	statusIs := func(status int, urls ...string) {
		t.Helper()
		for _, url := range urls {
			s.Do("GET "+url, nil).Has(status)
		}
	}
	purge := func(owner, table, path string) {
		s.Do("DELETE "+path, nil)
		s.Backdate(owner, overAMonth, `UPDATE `+table+` SET deleted_at = deleted_at - ?`)
		s.Run("restart", owner)
		awaitRows(t, s, owner, table+` WHERE deleted_at IS NOT NULL`, 0)
	}

	s.Do("DELETE "+mio.Path, nil)
	systest.Eventually(t, func() error {
		_, err := os.Stat(filepath.Join(s.Root, "trash", "bots", mio.ID))
		return err
	})
	statusIs(200, posted, passed)
	purge(daemon.Deliverd, "bots", mio.Path)
	statusIs(200, posted, passed)
	statusIs(404, private)
	given := ren.Seat().Call("list_room_messages", systest.Object{"roomId": room.ID}).Text("items.0.filePaths.0")
	expect.Equal(t, "the file that Ren is given", systest.ReadFile(t, given), "The figures")

	purge(daemon.Roomd, "rooms", room.Path)
	statusIs(404, posted)
	expect.Equal(t, "Ren's link to it", systest.Exists(given), false)
	statusIs(200, passed)
	purge(daemon.Deliverd, "bots", ren.Path)
	statusIs(404, passed)
}
