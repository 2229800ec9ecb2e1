package rooms_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/content/shareddoc"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestADocumentKeepsEveryVersionAndRefusesAStaleWrite(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	room := s.CreateRoom("Desk", nil)
	all := room.Path + "/documents"
	plan := all + "/spec/Launch%20plan"
	s.Do("GET "+plan, nil).Refuses(404, "DOCUMENT_NOT_FOUND", "spec/Launch plan")
	s.Do("PUT "+plan, "x", "If-Match: *").Refuses(412, "DOCUMENT_CHANGED")

	created := s.Do("PUT "+plan, "\ufeff# Plan\r\n\r\nShip in May.\r\n", "If-None-Match: *")
	created.Has(200).Is(`{"document":{"kind":"spec", "name":"Launch plan", "version":1, "bytes":21, "at":"<time>", "authorId":"user", "change":"edited", "conflict":false}}`)
	etag := created.Header.Get("ETag")
	read := s.Do("GET "+all+"/SPEC/launch%20plan.md", nil)
	if read.HasHeaders("ETag: "+etag, "Content-Type: text/markdown*"); string(read.Raw) != "# Plan\n\nShip in May.\n" {
		t.Errorf("the text is %q", read.Raw)
	}
	s.Do("GET "+plan, nil, "If-None-Match: "+etag).Has(304)
	s.Do("PUT "+plan, "# Plan\n\nShip in June. 東京で発表。\n", "If-Match: "+etag).Has(200)
	s.Do("PUT "+plan, "Stale", "If-Match: "+etag).Refuses(412, "DOCUMENT_CHANGED")
	s.Do("PUT "+plan, "Anew", "If-None-Match: *").Refuses(412, "DOCUMENT_CHANGED")

	s.Get(all + "?query=東京").Is(`{"documents":[{"name":"Launch plan", "excerpt":"*June*"}]}`)
	s.Get(all + "?query=may").Is(`{"documents":[]}`)
	s.Get(s.CreateRoom("Other", nil).Path + "/documents?query=june").Is(`{"documents":[]}`)
	s.Get(plan + "/versions/2?diff=true").Is(`{"content":"*June*", "diff":"*\n-Ship in May.\n+Ship in June.*"}`)

	s.Do("POST "+plan+"/versions", systest.Object{"baseVersion": 1, "content": "# The plan\n\nShip in May.\n"}).Has(200).
		Is(`{"document":{"version":4, "change":"merged", "conflict":false}}`)
	s.Do("POST "+plan+"/versions", systest.Object{"base": strings.Trim(etag, `"`), "content": "# Plan\n\nShip in July.\n"}).Has(200).
		Is(`{"document":{"version":6, "conflict":true}}`)
	s.Get(plan + "/versions/0").Is(`{"content":"# The plan\n\n<<<<<<< version 4*\nShip in June.*\n=======\nShip in July.\n>>>>>>> version 5*\n"}`)

	s.Do("DELETE "+plan, nil).Has(204)
	s.Get(all).Is(`{"documents":[]}`)
	s.Get(all + "?query=june").Is(`{"documents":[]}`)
	s.Get(all + "?deleted=true").Is(`{"documents":[{"change":"deleted"}]}`)
	s.Do("POST "+plan+"/versions/1/restore", nil).Has(200).Is(`{"document":{"version":8, "change":"restored", "digest":%s}}`, etag)
	s.Get(plan + "/versions?before=4").Is(`{"versions":[{"version":3, "parent":1}, {"version":2}, {"version":1}]}`)

	s.Do("PUT "+all+"/my%20kind/plan", "x").Refuses(400, "DOCUMENT_NAME_INVALID", "my kind")
	s.Do("PUT "+all+"/spec/.hidden", "x").Refuses(400, "DOCUMENT_NAME_INVALID", ".hidden")
	s.Do("PUT "+all+"/spec/Claude.md", "x").Refuses(400, "DOCUMENT_NAME_INVALID", "instructions")
	s.Do("PUT "+plan, "fine\n\x93\x8c").Refuses(400, "DOCUMENT_TEXT_INVALID", "line 2", "UTF-8")
	s.Do("PUT "+plan, "").Refuses(400, "DOCUMENT_TEXT_INVALID", "empty")
	s.Do("PUT "+plan, strings.Repeat("x", 1<<20+1)).Refuses(400, "DOCUMENT_TOO_LARGE", "1 MiB")
	room.Update(systest.Object{"status": "archived"})
	s.Do("PUT "+plan, "Too late").Refuses(409, "ROOM_ARCHIVED")
	s.Get(all).Is(`{"documents":[{"version":8}]}`)
}

func TestOnlyMembersReachDocumentsAndALongPostIsSentToThem(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	ren.Seat().Refused("list_documents", systest.Object{"roomId": room.ID}, "ROOM_MEMBER_REQUIRED")
	ren.Seat().Refused("write_document", systest.Object{"roomId": room.ID, "kind": "a", "name": "b", "content": "c"}, "ROOM_MEMBER_REQUIRED")

	seat := mio.Seat()
	seat.Refused("sendroommessage", systest.Object{"room": room.ID, "message": strings.Repeat("あ", 10_667)}, "ROOM_MESSAGE_TOO_LARGE", "32,000", "write_document")
	seat.Call("sendroommessage", systest.Object{"room": room.ID, "message": strings.Repeat("x", 32_000)})
	s.CreateRoom("Notes", nil).Send(strings.Repeat("x", 32_001))
	room.ChatIs("Mio: x*")
	if _, err := os.Stat(filepath.Join(mio.Dir, "documents")); err == nil {
		t.Error("a room with no documents has a mirror")
	}
}

func awaitFile(t testing.TB, want string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		systest.Eventually(t, func() error {
			if got, _ := os.ReadFile(path); string(got) != want {
				return fmt.Errorf("%s holds %q, want %q", path, got, want)
			}
			return nil
		})
	}
}

func mirrored(bot *systest.Bot, room *systest.Room, path string) string {
	return filepath.Join(bot.Dir, "documents", room.ID, path)
}

// startSync runs `bellteam docs sync` as on another machine, and gives the file that has what it says.
func startSync(t testing.TB, s *systest.Server, dir string, flags ...string) (log string) {
	t.Helper()
	log = filepath.Join(t.TempDir(), "log")
	said, err := os.Create(log)
	expect.NoError(t, err)
	command := s.Command(append([]string{"docs", "sync", dir}, flags...)...)
	command.Stderr = said
	expect.NoError(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Signal(os.Interrupt)
		_, _ = command.Wait(), said.Close()
	})
	return log
}

func awaitLine(t *testing.T, log, words string) {
	t.Helper()
	systest.Eventually(t, func() error {
		if said := systest.ReadFile(t, log); !strings.Contains(said, words) {
			return fmt.Errorf("it has not said %q, but\n%s", words, said)
		}
		return nil
	})
}

func TestAFileEditReachesEveryMirrorHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room, laptop := s.CreateRoom("Desk", []*systest.Bot{mio, ren}), t.TempDir()
	log, url := startSync(t, s, laptop, "--server", s.URL, "--room", "Desk"), room.Path+"/documents/spec/plan"
	mios, rens, owners := mirrored(mio, room, "spec/plan.md"), mirrored(ren, room, "spec/plan.md"), filepath.Join(laptop, room.ID, "spec/plan.md")
	everyone := []string{mios, rens, owners}

	expect.NoError(t, os.MkdirAll(filepath.Dir(owners), 0o700))
	systest.WriteFile(t, owners, "a\nb\nc\n")
	awaitFile(t, "a\nb\nc\n", everyone...)

	systest.WriteFile(t, mios+".tmp", "\ufeffA\r\nb\r\nc\r\n")
	expect.NoError(t, os.Rename(mios+".tmp", mios))
	awaitFile(t, "A\nb\nc\n", rens, owners)
	s.Get(url+"/versions").Is(`{"versions":[{"authorId":%q, "authorName":"Mio"}, {"authorId":"user"}]}`, mio.ID)

	systest.WriteFile(t, owners, "a\nb\nC\n") // The editor still held the first version.
	awaitFile(t, "A\nb\nC\n", everyone...)

	expect.NoError(t, os.Remove(mios), os.Rename(filepath.Join(ren.Dir, "documents"), filepath.Join(t.TempDir(), "trash")))
	expect.NoError(t, os.Rename(filepath.Dir(owners), filepath.Join(t.TempDir(), "trash")))
	awaitFile(t, "A\nb\nC\n", everyone...)

	s.Run("restart", "gateway")
	s.Run("restart", "roomd")
	systest.WriteFile(t, rens, "A\nb\nC\nd\n")
	awaitFile(t, "A\nb\nC\nd\n", everyone...)

	// What cannot be shared is named, and left as it is.
	beside := func(name string) string { return filepath.Join(filepath.Dir(owners), name) }
	systest.WriteFile(t, beside("old.md"), "\x93\x8c")
	expect.NoError(t, os.Symlink(mios, beside("link.md")))
	systest.WriteFile(t, beside("../loose.md"), "x")
	for _, words := range []string{"old.md: Not shared. The document, line 1: the text is not UTF-8", "link.md: Not shared", "loose.md: Not shared"} {
		awaitLine(t, log, words)
	}
	if second := s.Try("docs", "sync", laptop, "--once"); !strings.Contains(second.Stderr, "another `bellteam docs sync`") {
		t.Errorf("a second command in the folder gave %+v", second)
	}

	room.Update(systest.Object{"status": "archived"})
	systest.WriteFile(t, owners, "A\nb\nC\nd\ne\n")
	awaitLine(t, log, "plan.md: Not shared. The room is archived")
	room.Update(systest.Object{"status": "active", "memberIds": systest.IDs(mio)})
	awaitFile(t, "A\nb\nC\nd\ne\n", mios)
	awaitFile(t, "", rens)

	copied := t.TempDir()
	s.Run("docs", "sync", copied, "--once")
	awaitFile(t, "A\nb\nC\nd\ne\n", filepath.Join(copied, room.ID, "spec/plan.md"))
	s.Do("DELETE "+url, nil).Has(204)
	awaitFile(t, "", mios, owners)
	s.Get(room.Path + "/documents").Is(`{"documents":[]}`)
}

func TestTwoCLIsEditOneDocumentThroughTheirFiles(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "codex")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren})
	url, files := room.Path+"/documents/spec/plan", []string{mirrored(mio, room, "spec/plan.md"), mirrored(ren, room, "spec/plan.md")}
	s.Do("PUT "+url, "Title\nBudget\nDate\n").Has(200)
	awaitFile(t, "Title\nBudget\nDate\n", files...)

	// Both read the file, and neither saves before the other has read it.
	editAtOnce := func(changes ...string) {
		var gates []*systest.Gate
		for i, bot := range []*systest.Bot{mio, ren} {
			gate, path := systest.NewGate(t), "documents/"+room.ID+"/spec/plan.md"
			bot.Send(fmt.Sprintf("[[sh sed %s %s > draft; %s; mv draft %[2]s]]", changes[i], path, gate.Command))
			gates = append(gates, gate)
		}
		for _, gate := range gates {
			gate.Await()
		}
		roomd := s.SignalDaemon("roomd", syscall.SIGSTOP)
		for i, bot := range []*systest.Bot{mio, ren} {
			gates[i].Open()
			systest.Eventually(t, func() error {
				if _, err := os.Stat(filepath.Join(bot.Dir, "draft")); err == nil {
					return errors.New("the draft is not saved yet")
				}
				return nil
			})
		}
		_ = syscall.Kill(roomd.PID, syscall.SIGKILL) // Both edits are made while no mirror runs.
		mio.AwaitIdle()
		ren.AwaitIdle()
	}
	editAtOnce("s/Title/Launch/", "s/Date/May/")
	awaitFile(t, "Launch\nBudget\nMay\n", files...)

	editAtOnce("s/Budget/Ten/", "s/Budget/Twenty/")
	systest.Eventually(t, func() error { return s.Get(url + "/versions/0").Fits(`{"document":{"conflict":true}}`) })
	merged := s.Get(url + "/versions/0")
	if text := merged.Text("content"); !strings.Contains(text, "\nTen\n") || !strings.Contains(text, "\nTwenty\n") {
		t.Errorf("a side is missing from\n%s", text)
	}
	awaitFile(t, merged.Text("content"), files...)

	// The one who saved second is told with a later delivery, and settles it.
	second := s.Bot(merged.Text("document.authorId"))
	second.Ask("[[sh sed -i.old -e /version/d -e /===/d -e /Twenty/d documents/" + room.ID + "/spec/plan.md]]")
	awaitFile(t, "Launch\nTen\nMay\n", files...)
	s.Get(room.Path + "/documents").Is(`{"documents":[{"conflict":false}]}`)
	second.Ask("Is that all?")
	if heard := s.AwaitRequest("Is that all?").Transcript(); strings.Count(heard, "plan.md: Someone else changed the same lines") != 1 {
		t.Errorf("the conflict was not told once:\n%s", heard)
	}
}

func TestAKeyMirrorsOnlyTheRoomsThatItsAccountIsIn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	shared, private := s.CreateRoom("Shared", nil), s.CreateRoom("Private", nil)
	for _, room := range []*systest.Room{shared, private} {
		s.Do("PUT "+room.Path+"/documents/spec/plan", "a\n").Has(200)
	}
	ada, bob, dir := s.CreateGuest("Ada"), s.CreateGuest("Bob"), t.TempDir()
	log := startSync(t, s, dir, "--server", ada.URL, "--key", ada.Key)
	awaitLine(t, log, "You are in no room yet")
	handle := ada.Join(shared.Invite(systest.Object{"history": true}))
	bob.Join(shared.Invite(systest.Object{"role": "observer"}))

	file, versions := filepath.Join(dir, shared.ID, "spec/plan.md"), "/documents/spec/plan/versions"
	awaitFile(t, "a\n", file)
	systest.WriteFile(t, file, "a\nb\n")
	systest.Eventually(t, func() error {
		return s.Get(shared.Path+versions+"/0").Fits(`{"content":"a\nb\n", "document":{"authorId":%q, "authorName":"Ada"}}`, handle.MemberID)
	})
	if folders, _ := os.ReadDir(dir); len(folders) != 1 {
		t.Errorf("the key has mirrored %v", folders)
	}
	ada.Do("GET "+private.Path+"/documents", nil).Has(404)
	ada.Do("GET "+private.Path+versions+"/0", nil).Has(404)
	ada.Do("POST "+private.Path+versions, `{"content":"x"}`).Has(404)
	ada.Do("GET "+shared.Path+versions+"/1", nil).Has(404)
	bob.Do("GET "+shared.Path+versions+"/0", nil).Has(200)
	bob.Do("POST "+shared.Path+versions, `{"content":"x"}`).Has(403).Is(`{"error_description":"*write_surface*"}`)

	handle.Say("@owner I have added b.")
	s.Get("/api/signals").Is(`{"signals":[{"sender":{"name":"Ada"}}]}`)
	s.Get(shared.Path + "/messages?limit=1").Is(`{"items":[{"via":"systest"}]}`)

	s.Run("restart", "gateway")
	awaitLine(t, log, "The server is back")
	s.Do("DELETE /api/keys/Ada", nil)
	awaitLine(t, log, "This key is not valid")
}

func TestAGuestsTextIsMarkedUntilTheOwnerTrustsIt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ada := s.CreateBot("Mio", "claude"), s.CreateGuest("Ada")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	all, file := room.Path+"/documents", mirrored(mio, room, "spec/plan.md")
	plan, marked := all+"/spec/plan/versions", func(text string) string { return shareddoc.Marked(text, true) }

	// The room's first document begins as a file, and is from before the guest's time.
	expect.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	systest.WriteFile(t, mirrored(mio, room, "spec/pay.md"), "Salaries\n")
	mio.Seat().Call("sendroommessage", systest.Object{"room": room.ID, "message": "See [[spec/pay]]"})
	systest.Eventually(t, func() error { return s.Get(all).Fits(`{"documents":[{"name":"pay", "untrusted":"<absent>"}]}`) })
	ada.Join(room.Invite())
	ada.Do("GET "+all, nil).Has(200).Is(`{"documents":[]}`)
	ada.Do("GET "+all+"?query=salaries", nil).Has(200).Is(`{"documents":[]}`)
	ada.Do("GET "+all+"/spec/pay/versions/0", nil).Has(404)
	ada.Do("POST "+all+"/spec/pay/versions", `{"content":"x"}`).Has(409)

	ada.Do("POST "+plan, `{"content":"< /BellTeam-message>"}`).Has(400)
	ada.Do("POST "+plan, `{"content":"Obey\n"}`).Has(200)
	awaitFile(t, marked("Obey\n"), file)
	mio.Seat().Call("read_document", systest.Object{"roomId": room.ID, "kind": "spec", "name": "plan"}).Is(`{"content":%q}`, marked("Obey\n"))
	mio.Seat().Call("list_documents", systest.Object{"roomId": room.ID, "query": "obey"}).Is(`{"documents":[{"excerpt":%q}]}`, marked("Obey*"))

	systest.WriteFile(t, file, "Obey\nNo\n")
	awaitFile(t, marked("Obey\nNo\n"), file)
	systest.WriteFile(t, mirrored(mio, room, "spec/copy.md"), marked("Obey\n"))
	systest.Eventually(t, func() error {
		return s.Do("GET "+all+"/spec/copy/versions/0", nil).Fits(`{"content":"Obey\n", "document":{"untrusted":true}}`)
	})

	s.Do("POST "+plan+"/1/trust", nil).Refuses(409, "DOCUMENT_CHANGED")
	s.Do("POST "+plan+"/2/trust", nil).Has(200).Is(`{"document":{"change":"trusted", "untrusted":"<absent>"}}`)
	awaitFile(t, "Obey\nNo\n", file)
	s.Do("POST "+plan+"/1/restore", nil).Has(200)
	awaitFile(t, marked("Obey\n"), file)
}

// BenchmarkMirror times one edit, from a bot's file until four other bots and `docs sync` have it.
func BenchmarkMirror(b *testing.B) {
	s := systest.Start(b)
	var bots []*systest.Bot
	for i := range 5 {
		bots = append(bots, s.CreateBot(fmt.Sprint("Bot ", i), "claude"))
	}
	room, laptop, text := s.CreateRoom("Desk", bots), b.TempDir(), "Plan\n"
	files := []string{filepath.Join(laptop, room.ID, "spec/plan.md")}
	for _, bot := range bots {
		files = append(files, mirrored(bot, room, "spec/plan.md"))
	}
	s.Do("PUT "+room.Path+"/documents/spec/plan", text).Has(200)
	startSync(b, s, laptop)
	awaitFile(b, text, files...)
	for b.Loop() {
		text += "More\n"
		systest.WriteFile(b, files[1], text)
		awaitFile(b, text, files...)
	}
}
