package rooms_test

import (
	"database/sql"
	"fmt"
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

	s.Do("DELETE "+gone.Path, nil).Has(204)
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
	awaitRows(t, s, daemon.Roomd, "parcels", 1)
	awaitRows(t, s, daemon.Roomd, "sends", 1)
	again := systest.Object{"type": "message", "payload": systest.Object{"text": "once"}}
	ana.Refused("bellman_send", ana.With(again, key), "over a week ago")
}
