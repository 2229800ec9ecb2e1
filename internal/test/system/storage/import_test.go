package storage_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// originalFolder gives testdata/original, with what a repository cannot hold.
func originalFolder(t *testing.T) string {
	dir := t.TempDir()
	expect.NoError(t, os.CopyFS(dir, os.DirFS("testdata/original")))
	mio := filepath.Join(dir, "bots", "mio")
	systest.Plant(t, filepath.Join(dir, "owner/messages/assets/d1-1.png"), string(systest.PNG(1).Data))
	systest.Plant(t, filepath.Join(mio, ".cache/npm/big"), "cached")
	systest.Output(t, mio, "git", "init", "-q")
	systest.Plant(t, filepath.Join(mio, "memory/previous-session.md"), "We spoke of the weather.\n")
	expect.NoError(t, os.WriteFile(filepath.Join(mio, "tidy.sh"), []byte("true\n"), 0o700))
	expect.NoError(t, os.Symlink("/srv/bellteam/shared/tools", filepath.Join(mio, "tools")))
	expect.NoError(t, os.Symlink(".", filepath.Join(mio, "loop")))
	expect.NoError(t, syscall.Mkfifo(filepath.Join(mio, "pipe"), 0o600))

	// It stays open, so that its rows are in the -wal file alone.
	db, err := sql.Open("sqlite", filepath.Join(mio, "memory/memory.db"))
	expect.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.Exec(`PRAGMA journal_mode = WAL;
		CREATE TABLE assertions (rowid INTEGER PRIMARY KEY, id, kind, content, status, importance, observed_at, metadata_json);
		CREATE TABLE conversation_candidates (id, status);
		INSERT INTO conversation_candidates VALUES ('turn-1', 'pending');
		INSERT INTO assertions VALUES
			(1, 'memory-1', 'preference', 'Likes long answers', 'superseded', 5, '2026-10-04T04:00:00.000Z', NULL),
			(2, 'memory-2', 'preference', 'Likes short answers', 'active', 6, '2026-10-05T04:00:00.000Z', '{"pinned":true,"supersedesId":"memory-1"}'),
			(3, '../escape', 'fact', 'Answers from elsewhere', 'active', 5, '', '{'),
			(4, 'memory-4', 'growth', 'Checks answers once', 'consolidated', 5, '', '{}'),
			(5, 'memory-5', 'growth', 'Checks twice', 'active', 5, '2026-10-06T04:00:00.000Z', '{"sourceMemoryIds":["memory-4"]}')`)
	expect.NoError(t, err)
	return dir
}

func TestAnImportBringsEverythingOverAndListsWhatItSkips(t *testing.T) {
	t.Parallel()
	source, s := originalFolder(t), systest.New(t)
	// Reading the database's files here drops this process's locks on them, which nothing else needs.
	before := systest.Tree(t, source)
	printed := s.Run("import", source)
	expect.SameEntries(t, systest.Tree(t, source), before)
	expect.Mentions(t, printed,
		"logs/direct-messages.jsonl:1: skipped: it is the status of no message",
		"logs/direct-messages.jsonl:10: skipped: the reply is empty",
		"logs/direct-messages.jsonl:13: skipped: it is in the chat of no bot",
		"logs/direct-messages.jsonl:14: the file of an image is gone",
		"logs/direct-messages.jsonl:15: skipped: the record is torn",
		`logs/direct-messages.jsonl:18: skipped: the schema "bellteam.reaction.v1" is unknown`,
		"logs/direct-messages.jsonl:19: skipped: an earlier record has the same id",
		"logs/direct-messages.jsonl:20: skipped: the record is torn",
		"bots/broken/bot.json:2: copied as it is", "bots/leftover: skipped: it has no bot.json",
		"bots/mio/.cache: skipped", "bots/mio/pipe: skipped", "memory.db: skipped: row 3", "still to be sorted into memories (1)",
		`bots/mio/schedule.json:15: "Call back" was due`, "bots/mio/schedule.json:25: skipped",
		`rooms/desk/room.json: skipped: the member "gone"`, "state/owner-questions/q3.json: skipped",
		"push-devices.json: skipped: device 2", "purchases")

	imported := systest.Tree(t, s.Root)
	for name, wanted := range map[string]bool{
		"bots/mio/.git/HEAD": true, "bots/mio/docs/draft.tmp": true, "bots/mio/loop": true, "bots/broken/bot.json": true,
		"bots/mio/.cache": false, "bots/mio/bot.json.1234.tmp": false, "bots/mio/memory/memory.db": false, "logs/direct-messages.jsonl": false,
	} {
		if _, found := imported[name]; found != wanted {
			t.Errorf("%s is there: %v", name, found)
		}
	}
	expect.Mentions(t, imported["bots/mio/tidy.sh"], "-rwx")
	expect.Mentions(t, imported["bots/mio/tools"], s.Root+"/shared/tools")
	expect.Mentions(t, systest.ReadFile(t, s.Root+"/bots/mio/environment/env.sh"), "="+s.Root+"/shared/tools/weather/secrets/s1 OTHER=/srv/bellteam-old/x")

	s.Flags = []string{"--permissions", "auto"}
	s.Start()
	mio := checkImportedConversations(t, s)
	checkImportedBelongings(t, s, mio)
	expect.Mentions(t, s.Try("import", source).Stderr, "stop it")
	if requests := s.Model.Requests(); len(requests) > 0 {
		t.Errorf("the import has cost a turn: %q", requests[0].Prompts)
	}

	// What has happened since stays through a second import.
	s.Do("POST /api/owner-questions/q2/answer", systest.Object{"choice": "Mon"}).Has(200)
	mio.AwaitIdle()
	expect.Mentions(t, systest.ReadFile(t, mio.Dir+"/AGENTS.md"), "A fine picture.")
	mio.Update(systest.Object{"name": "Mio II"})
	s.Do("DELETE /api/bots/ren", nil).Has(202)
	systest.Eventually(t, func() error { _, err := os.Stat(s.Root + "/trash/bots/ren"); return err })
	chat := mio.Chat()
	s.Stop()
	expect.Mentions(t, s.Run("import", source), "Nothing was new.", "bots/mio/bot.json: skipped", "bots/ren: skipped")
	s.Start()
	s.Get("/api/bots").Is(`{"bots":[{"name":"Mio II"}]}`)
	mio.ChatIs(chat...)
}

func checkImportedConversations(t *testing.T, s *systest.Server) *systest.Bot {
	s.Get("/api/bots").Is(`{"bots":[{"id":"mio","name":"Mio","color":"rose"}, {"id":"ren","name":"レン","role":"調査係","position":""}]}`)
	s.Get("/api/bots/mio/messages?limit=200").Is(`{"items":[
		{"id":"d1", "direction":"outgoing", "delivery":"delivered", "at":"2026-10-05T01:00:00.000Z", "image_urls":["/api/message-images/user/d1-1.png"]},
		{"id":"w1", "kind":"interim"},
		{"id":"d2", "direction":"incoming", "message":"A fine picture."},
		{"id":"q1", "owner_question":{"status":"answered", "answer":"Tue"}},
		{"id":"z-tie", "delivery":"failed", "reason":"DELIVERY_UNCERTAIN"},
		{"id":"a-tie", "delivery":"failed", "reason":"DELIVERY_FAILED"},
		{"id":"peer", "direction":"sent", "peerName":"レン", "delivery":"delivered", "image":true, "image_urls":"<absent>"},
		{"id":"d4", "direction":"received", "peerName":"Gone", "image":true, "image_urls":"<absent>"},
		{"id":"d5", "direction":"received", "peer":"scheduler"},
		{"id":"w2", "reason":"AITERM_TURN_RATE_LIMITED", "message":"wait"},
		{"id":"w3", "reason":"<absent>"},
		{"id":"old", "peerName":"レン", "delivery":"delivered", "message":"An early record �"},
		{"id":"q2", "owner_question":{"status":"open"}},
		{"id":"s1", "secret_request":{"status":"submitted"}},
		{"id":"s3", "secret_request":{"status":"cancelled", "roomId":null}}]}`)
	s.Get("/api/bots/ren/messages").Is(`{"items":[{"id":"peer", "direction":"received"}, {"id":"old", "direction":"sent"}]}`)
	s.Get("/api/message-images/user/d1-1.png")

	s.Get("/api/rooms/desk").Is(`{"room":{"name":"Desk", "purpose":"Daily work \ufffd", "memberIds":["mio","ren"], "representativeId":null}}`)
	s.Get("/api/rooms/desk/messages").Is(`{"items":[
		{"id":"r1", "routing":{"status":"ready", "responders":["mio"]},
			"deliveries":[{"target":"mio", "delivery":"delivered", "replyId":"r2"}, {"target":"ren", "delivery":"failed", "reason":"DELIVERY_UNCERTAIN"}]},
		{"id":"r2", "responseTo":"r1", "routing":{"status":"failed"}},
		{"id":"s2", "secret_request":{"status":"pending", "roomId":"desk"}},
		{"id":"r3", "kind":"schedule", "schedule":{"name":"Round"}, "routing":{"status":"failed", "error":"JEV_UNAVAILABLE"},
			"deliveries":[{"delivery":"failed", "reason":"ROOM_ROUTING_FAILED"}, {"delivery":"failed"}]},
		{"id":"r4", "sender":{"id":"gone"}, "routing":{"status":"ready"}, "deliveries":[]}]}`)
	return s.Bot("mio")
}

func checkImportedBelongings(t *testing.T, s *systest.Server, mio *systest.Bot) {
	s.Get("/api/owner").Is(`{"owner":{"name":"オーナー", "profile":"Runs a small shop \ufffd", "links":[{"label":"Blog"}]}}`)
	s.Get(mio.Path + "/history").Is(`{"commits":[{}]}`)
	s.Get("/api/user-rules").Is(`{"text":"Answer briefly.\n"}`)
	s.Get("/api/setup").Is(`{"complete":true}`)
	expect.Mentions(t, string(s.Get("/api/settings").Raw), "team.cloudflareaccess.com")
	s.Get("/api/notifications/devices").Is(`{"devices":[{"kind":"apple", "environment":"production", "server":"https://h.example"}]}`)
	s.Get("/api/diagnostics").Is(`{"diagnostics":[{"category":"IOS_HANG", "occurrence_count":2, "last_seen":"2026-10-05T06:00:00.000Z"}]}`)
	s.Get("/api/cards").Is(`{"cards":[{"id":"q2"}, {"id":"s2"}]}`)
	s.Get("/api/secret-requests/s1").Is(`{"request":{"notification":"sent", "path":"%s/shared/tools/weather/secrets/s1"}}`, s.Root)
	s.Get("/api/secret-requests/s3").Is(`{"request":{"notification":"failed"}}`)
	expect.Mentions(t, systest.ReadFile(t, s.Root+"/shared/tools/weather/secrets/s1"), "not-a-real-key")
	s.Get("/api/bots/mio/access").Is(`{"secrets":[{"id":"s1", "granted":true}]}`)

	s.Get(mio.Path+"/schedules").Is(`{"schedules":[
		{"id":"overdue", "name":"Morning 🌅 \\ud83d �", "enabled":true, "lastRunAt":"2026-01-01T00:00:00.000Z", "nextRunAt":"*-02-29T00:00:00.000Z"},
		{"id":"missed", "enabled":false},
		{"id":"command", "enabled":true, "command":"sh %s/tidy.sh"}]}`, mio.Dir)
	s.Get("/api/rooms/desk/schedules").Is(`{"schedules":[{"id":"round", "targets":["ren"], "lastRunAt":null}]}`)
	s.Get(mio.Path + "/schedules/overdue/runs").Is(`{"runs":[]}`)

	s.Get(mio.Path + "/memory?query=answers").Is(`{"items":[{"id":"memory-2", "kind":"preference", "importance":6,
		"observedAt":"2026-10-05T04:00:00.000Z", "metadata":{"pinned":true, "supersedesId":"memory-1"}}]}`)
	expect.Mentions(t, systest.ReadFile(t, mio.Dir+"/memory/entries/memory-4.md"), `replaced_by: "memory-5"`)
	s.Get(mio.Path+"/knowledge?query=night").Is(`{"items":[{"id":"knowledge-1", "title":"Backup steps", "excerpt":"Copy %s/bots every night."}]}`, s.Root)
}

func TestAnImportThatWasKilledGoesOnAndKeepsTheServerOutUntilThen(t *testing.T) {
	t.Parallel()
	source, s := t.TempDir(), systest.New(t)
	systest.Plant(t, source+"/bots/mio/bot.json", `{"name":"Mio","harness":"claude"}`)
	systest.Plant(t, source+"/rooms/desk/room.json", `{"name":"Desk"}`)
	systest.Plant(t, source+"/logs/direct-messages.jsonl", `{"schema":"bellteam.direct-message.v1","delivery_id":"d1","from":"mio","target":"user","message":"Hello"}`)
	// The import comes to a stand at a pipe, when deliverd's part is done.
	roomLog := source + "/rooms/desk/messages.jsonl"
	expect.NoError(t, syscall.Mkfifo(roomLog, 0o600))
	first := s.Command("import", source)
	expect.NoError(t, first.Start())
	systest.Eventually(t, func() error {
		pipe, err := os.OpenFile(roomLog, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if err == nil {
			t.Cleanup(func() { _ = pipe.Close() })
		}
		return err
	})
	expect.NoError(t, first.Process.Kill())
	_ = first.Wait() // It was killed.
	expect.Mentions(t, s.Try("up", "--listen", "127.0.0.1:0", "--mcp-listen", "127.0.0.1:0").Stderr, "an import has not finished")

	expect.NoError(t, os.Remove(roomLog))
	systest.Plant(t, roomLog, "\uFEFF"+`{"id":"r1","sender":{"id":"mio"},"message":"Good morning"}`+"\r\n")
	s.Run("import", source)
	s.Start()
	s.Bot("mio").ChatIs("bot: Hello")
	s.Room("desk").ChatIs("Mio: Good morning")
}

func TestAnImportRefusesTheWrongFolder(t *testing.T) {
	t.Parallel()
	s, ours := systest.New(t), t.TempDir()
	systest.Plant(t, ours+"/state/deliverd.db", "")
	link := filepath.Join(t.TempDir(), "link")
	expect.NoError(t, os.Symlink(filepath.Dir(s.Root), link))
	before := systest.Tree(t, s.Root)
	for source, cause := range map[string]string{
		ours + "/missing": "no such file", t.TempDir(): "has no bots", ours: "needs no import", s.Root: "overlap", link: "overlap",
	} {
		expect.Mentions(t, s.Try("import", source).Stderr, cause)
	}
	expect.SameEntries(t, systest.Tree(t, s.Root), before)
}
