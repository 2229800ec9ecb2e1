package storage_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

var freePorts = []string{"--listen", "127.0.0.1:0", "--mcp-listen", "127.0.0.1:0", "--guest-listen", "127.0.0.1:0"}

func TestALostDatabaseIsRefusedAndTheNewestGoodBackupIsNamed(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	root, bot := layout.Root(s.Root), s.CreateBot("Mio", "claude", args{"permissions": "ask"})
	s.Stop()
	good, torn := root.Backups()+"/nightly-20200101-040000Z.tar.gz", root.Backups()+"/nightly-20200102-040000Z.tar.gz"
	expect.NoError(t, os.Mkdir(root.Backups(), 0o700))
	s.Run("backup", good)
	whole := systest.ReadFile(t, good)
	systest.WriteFile(t, torn, whole[:len(whole)-10])

	isRefused := func(path, cause string) {
		t.Helper()
		systest.CommandFails(t, s.Try(append([]string{"up"}, freePorts...)...), path, cause, good)
		systest.CommandFails(t, s.Try("backup", filepath.Join(t.TempDir(), "new.tar.gz")), path, cause)
	}
	for _, name := range []string{daemon.Deliverd, daemon.Roomd, daemon.Schedulerd, daemon.Notifyd} {
		path := root.Database(name)
		expect.NoError(t, os.Rename(path, path+".kept"))
		isRefused(path, "missing")
		systest.WriteFile(t, path, "")
		isRefused(path, "empty")
		expect.NoError(t, os.Rename(path+".kept", path))
	}

	expect.NoError(t, os.RemoveAll(root.Path("state")))
	isRefused(root.Database(daemon.Deliverd), "missing")
	doctor := s.Command(append([]string{"doctor", "--json"}, freePorts...)...)
	doctor.Env = []string{"PATH=/none"} // It would try the CLIs.
	found, _ := doctor.Output()
	expect.Mentions(t, string(found), "Damaged: the file is missing", good, root.Path("markers", daemon.Notifyd))

	// The owner chooses to go on without them.
	expect.NoError(t, os.RemoveAll(root.Path("markers")))
	s.Start()
	s.Get(bot.Path).Is(`{"bot":{"name":"Mio", "permissions":"ask"}}`)
}

func TestDamageThatADaemonMeetsTurnsHealthRed(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	root := layout.Root(s.Root)
	s.CreateGuest("ana")
	s.Stop()
	db, err := sql.Open("sqlite", root.Database(daemon.Roomd))
	expect.NoError(t, err)
	var offset int64
	expect.NoError(t, db.QueryRow(`SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'accounts'`).
		Scan(&offset), db.Close())
	file, err := os.OpenFile(root.Database(daemon.Roomd), os.O_WRONLY, 0)
	expect.NoError(t, err)
	_, err = file.WriteAt(bytes.Repeat([]byte{0xff}, 4096), offset)
	expect.NoError(t, err, file.Close())

	s.Start()
	healthIs := func(message string) {
		t.Helper()
		systest.Eventually(t, func() error { return s.Do("GET /healthz", nil).Fits(`{"message":%q}`, message) })
	}
	healthIs("roomd: Its database is damaged*")

	expect.NoError(t, os.Remove(root.Database(daemon.Notifyd)))
	s.SignalDaemon(daemon.Notifyd, syscall.SIGKILL)
	healthIs("*notifyd.db: the file is missing*")
}

func TestAStartWithTheClockFarAheadDeletesNothing(t *testing.T) {
	t.Parallel()
	const jump = 400 * 24 * time.Hour
	s := systest.Start(t)
	kept, due := s.CreateBot("Kept", "claude"), s.CreateBot("Due", "claude")
	ana := s.CreateGuest("ana").Start(systest.Citing("pair"))
	bo := s.CreateGuest("bo").Start(systest.Citing("pair"))
	for _, bot := range []*systest.Bot{kept, due} {
		systest.Plant(t, bot.Home()+"/conversation", "")
	}
	s.Do("DELETE "+kept.Path, nil).Has(202)
	s.Do("DELETE "+due.Path, nil).Has(202)
	s.Stop()
	// One bot and one room were overdue before the jump. Their end shows that all have been looked at.
	s.Backdate(daemon.Deliverd, jump, `UPDATE clock SET believed = believed - ?`, `UPDATE bots SET deleted_at = deleted_at - ?`,
		`UPDATE bots SET deleted_at = deleted_at - ? WHERE id = '`+due.ID+`'`)
	s.Backdate(daemon.Roomd, jump, `UPDATE clock SET believed = believed - ?`, `UPDATE members SET seen_at = seen_at - ?`,
		`UPDATE members SET seen_at = seen_at - ? WHERE room_id = '`+bo.RoomID+`'`)

	s.Start()
	door := s.CreateGuest("cy").URL // It has another port now.
	ana.URL, bo.URL = door, door
	systest.Eventually(t, func() error { return s.Get("/api/trash/bots").Fits(`{"bots":[{"id":%q}]}`, kept.ID) })
	for bot, want := range map[*systest.Bot]bool{kept: true, due: false} {
		left := systest.Exists(bot.Home()) || systest.Exists(s.Root+"/trash/homes/"+bot.ID)
		expect.Equal(t, "the HOME of "+bot.ID+" is left", left, want)
	}
	systest.Eventually(t, func() error {
		return bo.Do("GET /rooms/"+bo.RoomID+"/events", nil).Fits(`{"events":[{"data":{"type":"session_expired"}}]}`)
	})
	ana.Do("GET /rooms/"+ana.RoomID+"/events", nil).Is(`{"events":[]}`)
}
