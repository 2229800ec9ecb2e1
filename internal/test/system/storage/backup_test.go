package storage_test

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// restore gives a server, not yet started, on what a backup holds.
func restore(t *testing.T, file string) (s *systest.Server, printed string) {
	s = systest.New(t)
	s.Root += "-restored" // The kit has put the scripted model's settings into the first.
	s.Flags = []string{"--home", s.Home}
	return s, s.Run("restore", file)
}

// lastingFiles is the tree of a data folder, without what belongs to one run or one machine.
func lastingFiles(t *testing.T, root string) map[string]string {
	files := map[string]string{}
	entries, err := os.ReadDir(root)
	expect.NoError(t, err)
	for _, entry := range entries {
		if name := entry.Name(); !slices.Contains([]string{"home", "homes", "logs", "run", "state"}, name) {
			for inner, description := range systest.Tree(t, filepath.Join(root, name)) {
				files[filepath.Join(name, inner)] = description
			}
		}
	}
	return files
}

func TestABackupTakenUnderLoadRestoresEverythingAsOfOneMoment(t *testing.T) {
	t.Parallel()
	furnished := furnish(t)
	s := furnished.Server
	// Paused, the load needs no CLI.
	s.Do("PATCH /api/control", systest.Object{"paused": true}).Has(200)
	busy, listener := s.CreateBot("Busy", "claude"), s.CreateBot("Listener", "claude")
	room := s.CreateRoom("Busy", []*systest.Bot{busy, listener})
	seat := busy.Seat()
	s.Get(busy.Path + "/history") // It makes the files that would else appear at any moment.
	s.Get(listener.Path + "/history")
	systest.Plant(t, busy.Dir+"/picture.png", string(systest.PNG(1).Data))
	systest.Plant(t, busy.Dir+"/.cache/pip/wheel", "cached")
	systest.Plant(t, s.Root+"/something-new/data", "kept by default")
	systest.Plant(t, s.Root+"/state/api-keys/codex", "not-a-real-key")
	expect.NoError(t, os.Symlink("../../shared", busy.Dir+"/link"))
	own, err := sql.Open("sqlite", busy.Dir+"/own.db")
	expect.NoError(t, err)
	defer own.Close()
	_, err = own.Exec(`PRAGMA journal_mode = WAL; CREATE TABLE steps (n)`)
	expect.NoError(t, err)

	// The steps go to deliverd and to roomd by turns, so one moment has them within one of each other.
	var steps atomic.Int64
	var stopped atomic.Bool
	var load sync.WaitGroup
	load.Go(func() {
		for ; !stopped.Load() && steps.Load() < 190 && !t.Failed(); steps.Add(1) {
			step := fmt.Sprint("step ", steps.Load())
			seat.Call("sendmessage", systest.Object{"target": "user", "message": step})
			seat.Call("sendroommessage", systest.Object{"room": room.ID, "message": step, "targets": systest.IDs(listener), "image": "picture.png"})
			_, err := own.Exec(`INSERT INTO steps VALUES (1)`)
			expect.NoError(t, err)
		}
	})
	systest.Eventually(t, func() error {
		if steps.Load() < 3 {
			return fmt.Errorf("the load has made %d steps", steps.Load())
		}
		return nil
	})
	file, acknowledged := filepath.Join(t.TempDir(), "backup.tar.gz"), int(steps.Load())
	outcome := s.Try("backup", file)
	stopped.Store(true)
	load.Wait()
	expect.Mentions(t, outcome.Stdout+outcome.Stderr, "Secrets are in it", "Logins are not in it")
	expect.Mentions(t, systest.Tree(t, filepath.Dir(file))["backup.tar.gz"], "-rw-------")

	restored, printed := restore(t, file)
	expect.Mentions(t, printed, "sign in to your AI again", s.Root)
	got, want := lastingFiles(t, restored.Root), lastingFiles(t, s.Root)
	for _, files := range []map[string]string{got, want} {
		// These have changed meanwhile. The posts' images, the bot's database and the histories are read below.
		maps.DeleteFunc(files, func(name, _ string) bool {
			return strings.Contains(name, busy.ID+"/messages/assets/") || strings.Contains(name, "/own.db") || strings.Contains(name, "/.git/")
		})
	}
	maps.DeleteFunc(want, func(name, _ string) bool {
		return strings.Contains(name, "/.cache") || layout.Matches(name, "given/*/files", "given/*/files/*")
	})
	expect.SameEntries(t, got, want)
	for _, left := range []string{"home/tmp", "logs", "run", "state/api-keys", "state/memory-index"} {
		if _, err := os.Lstat(filepath.Join(restored.Root, left)); err == nil {
			t.Errorf("%s is in the backup", left)
		}
	}
	ownCopy, err := sql.Open("sqlite", filepath.Join(restored.Root, "bots", busy.ID, "own.db"))
	expect.NoError(t, err)
	defer ownCopy.Close()
	var ownSteps int
	expect.NoError(t, ownCopy.QueryRow(`SELECT count(*) FROM steps`).Scan(&ownSteps))

	// Whatever it sends out must go to the first stand-in.
	cloud, err := furnished.cloud.Env(filepath.Join(t.TempDir(), "cloud.pem"))
	expect.NoError(t, err)
	restored.Env = append(restored.Env, cloud...)
	restored.Start()
	said, posted := restored.Bot(busy.ID).Items(), restored.Room(room.ID).Items()
	if ahead := len(said) - len(posted); ahead < 0 || ahead > 1 || min(len(posted), ownSteps) < acknowledged {
		t.Errorf("of at least %d steps the backup has %d in deliverd, %d in roomd and %d in the bot's database", acknowledged, len(said), len(posted), ownSteps)
	}
	for i, post := range posted {
		said[i].Is(`{"message":"step %d"}`, i)
		restored.Get(post.Is(`{"message":"step %d"}`, i).Text("image_url"))
	}
	// Each post waits for its bot once, whether roomd had handed it over or not.
	systest.Eventually(t, func() error {
		if waiting := len(restored.Get(listener.Path + "/queue").List("items")); waiting != len(posted) {
			return fmt.Errorf("%d of %d posts wait", waiting, len(posted))
		}
		return nil
	})

	// What the load has not touched reads the same on both.
	for _, server := range []*systest.Server{s, restored} {
		for _, path := range []string{room.Path, busy.Path, listener.Path} {
			server.Do("DELETE "+path, nil)
		}
	}
	for _, server := range []*systest.Server{s, restored} {
		systest.Eventually(t, func() error { return server.Get("/api/queue").Fits(`{"items":[{"message":"Are you there?"}]}`) })
	}
	before, after := survey(t, s), survey(t, restored)
	// Pushes go only to paired devices, and those are among the logins.
	const pushedTo = "/api/notifications/devices"
	expect.Mentions(t, before[pushedTo], "laptop")
	before[pushedTo] = `{"devices":[]}`
	for _, readings := range []map[string]string{before, after} {
		maps.DeleteFunc(readings, func(path, _ string) bool { return strings.HasPrefix(path, "/api/trash/") })
		for path, reading := range readings {
			readings[path] = strings.NewReplacer(restored.Root, "ROOT", s.Root, "ROOT").Replace(reading)
		}
	}
	expect.SameEntries(t, after, before)
	expect.Mentions(t, restored.Try("restore", file).Stderr, "is not empty")
}

func TestABotGoesOnAfterARestoreFromTheMiddleOfItsTurn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	bot.Ask("first")
	bot.Send("[[hold cut]]")
	s.AwaitHold("cut")
	file := filepath.Join(t.TempDir(), "backup.tar.gz")
	s.Run("backup", file)

	restored, _ := restore(t, file)
	restored.Start()
	again := restored.Bot(bot.ID)
	again.AwaitItem(`{"message":"[[hold cut]]", "delivery":"failed"}`)
	if answer := again.Ask("second"); answer != "echo: second" {
		t.Errorf("the answer is %q", answer)
	}
	// The server that the backup came from has not been touched.
	s.Model.Release("cut")
	bot.AwaitItem(`{"message":"[[hold cut]]", "delivery":"delivered"}`)
}

func TestABackupTakesLoginsOnlyWhenAskedAndReplacesOnlyABackup(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	s := systest.Start(t, "--home", home)
	s.Stop()
	systest.Plant(t, home+"/.codex/auth.json", "{}")
	systest.Plant(t, s.Root+"/state/api-keys/codex", "not-a-real-key")
	file := s.Root + "/backup.tar.gz"
	systest.Plant(t, s.Root+"/shared/tools/github/gh/hosts.yml", "oauth_token: not-a-real-key")
	s.Run("backup", file)
	if names := systest.Output(t, "", "tar", "-tzf", file); strings.Contains(names, "hosts.yml") || strings.Contains(names, "api-keys") {
		t.Errorf("a backup without logins holds\n%s", names)
	}
	expect.Mentions(t, s.Try("backup", "--logins", "--home", home+"/elsewhere", file).Stderr, "HOME is not at", "--home")
	expect.Mentions(t, s.Run("backup", "--logins", "--home", home, file), "Logins are in it")
	restored, _ := restore(t, file)
	files := systest.Tree(t, restored.Root)
	if files["home/.codex/auth.json"] == "" || files["state/api-keys/codex"] == "" || files["shared/tools/github/gh/hosts.yml"] == "" || files["backup.tar.gz"] != "" {
		t.Errorf("the backup holds %v", files)
	}
	expect.Mentions(t, s.Try("backup", s.Root+"/state/roomd.db").Stderr, "is no backup")
	expect.Mentions(t, systest.New(t).Try("backup", file).Stderr, "no data folder")

	db, err := sql.Open("sqlite", s.Root+"/state/roomd.db")
	expect.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, 1)`)
	expect.NoError(t, err)
	expect.Mentions(t, s.Try("backup", file).Stderr, "roomd.db", "newer BellTeam")
}

func TestTheServersOwnBackupIsANoticeUntilOneSucceeds(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	backUp := func(shape string) {
		t.Helper()
		s.Do("POST /api/system/backups", nil).Has(202)
		systest.Eventually(t, func() error { return s.Get("/api/system/backups").Fits(`{"running":false}`) })
		s.Get("/api/system/backups").Is(shape)
	}
	systest.Plant(t, s.Root+"/state/extra.db", strings.Repeat("no database ", 100))
	backUp(`{"backups":[], "nights":7, "problem":{"error":"BACKUP_FAILED"}}`)
	s.Get("/api/notices").Is(`{"notices":[{"code":"BACKUP_FAILED", "message":"*extra.db*not a database*"}]}`)

	expect.NoError(t, os.Remove(s.Root+"/state/extra.db"))
	backUp(`{"backups":[{"name":"manual-*.tar.gz", "kind":"manual", "at":"<time>", "bytes":"<number>"}], "problem":"<absent>"}`)
	s.Get("/api/notices").Is(`{"notices":[]}`)
	listed := s.Get("/api/system/backups")
	restore(t, filepath.Join(listed.Text("folder"), listed.Text("backups.0.name")))
}
