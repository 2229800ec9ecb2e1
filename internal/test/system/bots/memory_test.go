package bots_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// recalls checks the texts that a search of a bot's own memories gives, in order.
func recalls(t *testing.T, seat *systest.Seat, query string, want ...string) {
	t.Helper()
	var got []string
	for _, item := range seat.Call("recall_memory", systest.Object{"query": query}).List("items") {
		got = append(got, item.Text("content"))
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("%q recalls %q, want %q", query, got, want)
	}
}

// mindful starts a server with one bot, and connects to the tools as that bot.
func mindful(t *testing.T) (*systest.Server, *systest.Bot, *systest.Seat) {
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	return s, bot, bot.Seat()
}

func remember(seat *systest.Seat, content string, importance int) string {
	return seat.Call("remember", systest.Object{"content": content, "importance": importance}).Text("memory.id")
}

func TestAMemoryIsRevisedConsolidatedAndDeleted(t *testing.T) {
	s, bot, seat := mindful(t)
	if _, err := os.Stat(filepath.Join(s.Root, "state", "memory-index")); err == nil {
		t.Error("an index was opened before it was needed")
	}
	tea := seat.Call("remember", systest.Object{"content": " Likes tea\r\n", "kind": "preference", "importance": 8}).
		Is(`{"memory":{"id":"memory-*", "kind":"preference", "content":"Likes tea", "scope":"personal", "observedAt":"<time>", "duplicate":false}}`).Text("memory.id")
	s.Do("POST "+bot.Path+"/memory", systest.Object{"content": "Likes tea", "kind": "preference"}).Has(201).Is(`{"id":%q, "duplicate":true}`, tea)
	seat.Call("pin_memory", systest.Object{"id": tea}).Is(`{"memory":{"id":%q, "pinned":true, "scope":"personal"}}`, tea)
	coffee := seat.Call("revise_memory", systest.Object{"id": tea, "content": "Likes coffee"}).
		Is(`{"memory":{"supersedesId":%q, "kind":"preference", "duplicate":"<absent>"}}`, tea).Text("memory.id")
	s.Get(bot.Path+"/memory?query=likes").Is(`{"scope":"personal", "items":[{"id":%q, "kind":"preference", "content":"Likes coffee",
		"importance":8, "observedAt":"<time>", "metadata":{"pinned":true, "supersedesId":%q}}]}`, coffee, tea)
	seat.Refused("revise_memory", systest.Object{"id": tea, "content": "Likes milk"}, "MEMORY_NOT_FOUND", coffee)

	cake := remember(seat, "Likes cake", 5)
	seat.Refused("consolidate_growth", systest.Object{"memoryIds": []string{cake, "none"}, "content": "Likes breaks"}, "MEMORY_NOT_FOUND")
	recalls(t, seat, "likes", "Likes coffee", "Likes cake")
	seat.Call("consolidate_growth", systest.Object{"memoryIds": []string{cake, coffee}, "content": "Likes breaks"}).
		Is(`{"memory":{"kind":"growth", "duplicate":false, "sourceMemoryIds":[%q, %q]}}`, cake, coffee)
	recalls(t, seat, "likes", "Likes coffee", "Likes breaks")

	s.Do("POST "+bot.Path+"/memory/"+coffee+"/pin", systest.Object{"pinned": false}).Has(200).Is(`{"pinned":false}`)
	s.Do("DELETE "+bot.Path+"/memory/"+coffee, nil).Has(204)
	s.Get(bot.Path + "/memory/entries").Is(`{"items":[{"content":"Likes breaks", "importance":7}], "hasMore":false}`)
	if _, err := os.Stat(filepath.Join(bot.Dir, "memory", "entries", tea+".md")); err == nil {
		t.Error("a deleted memory's earlier revision is still there")
	}
	seat.Call("remember", systest.Object{"content": "The office likes quiet", "scope": "shared"})
	recalls(t, seat, "office")
	colleague := s.CreateBot("Ren", "claude").Seat()
	recalls(t, colleague, "likes")
	colleague.Call("recall_memory", systest.Object{"query": "likes", "scope": "shared"}).Is(`{"scope":"shared", "items":[{"content":"The office likes quiet"}]}`)
}

func TestRecallRanksEnglishAndJapaneseAndTakesOperatorsAsText(t *testing.T) {
	s, bot, seat := mindful(t)
	const about, aside = "Backups: the backup runs nightly", "Among the many chores of a long week, someone once spoke of a backup"
	const meeting, trip, quoted = "会議は毎週月曜、会議室Aで", "来月の京都への出張では、時間があれば取引先との会議にも顔を出す", `Say "NOT now" (or later*)`
	for _, content := range []string{about, aside, meeting, trip, quoted} {
		remember(seat, content, 5)
	}
	recalls(t, seat, "BACKUP", about, aside)
	recalls(t, seat, "会議", meeting, trip)
	recalls(t, seat, "京都 会議", trip)
	recalls(t, seat, "室", meeting)
	recalls(t, seat, "東京")
	recalls(t, seat, `NOT "now (or`, quoted)
	recalls(t, seat, "backup OR 会議")
	recalls(t, seat, `"*`)
	remember(seat, "Door code one", 9)
	remember(seat, "Door code two", 2)
	recalls(t, seat, "door", "Door code one", "Door code two")

	for i := range 21 {
		remember(seat, fmt.Sprint("Item ", i), 5)
	}
	if found := len(s.Get(bot.Path + "/memory?query=item").List("items")); found != 20 {
		t.Errorf("a search gives %d memories, want 20", found)
	}
	s.Get(bot.Path + "/memory/entries").Is(`{"hasMore":true}`)
	s.Get(bot.Path+"/memory/entries?offset=27").Is(`{"items":[{"content":%q}], "hasMore":false}`, about)
}

func TestHandEditsOfMemoriesAreFound(t *testing.T) {
	s, bot, seat := mindful(t)
	dir := filepath.Join(bot.Dir, "memory", "entries")
	path := filepath.Join(dir, remember(seat, "The key is under the mat", 5)+".md")
	systest.WriteFile(t, path, strings.Replace(systest.ReadFile(t, path), "mat", "flowerpot", 1))
	recalls(t, seat, "flowerpot", "The key is under the flowerpot")
	recalls(t, seat, "mat")

	systest.WriteFile(t, filepath.Join(dir, "plain.md"), "A spare key is next door\n")
	systest.WriteFile(t, filepath.Join(dir, "car.md"), "\ufeff--- \r\nKind: Config\r\nImportance:   9\r\nobserved_at: 2026-01-31\r\nmine: kept\r\n---\r\n車の鍵\r\n")
	recalls(t, seat, "spare", "A spare key is next door")
	seat.Call("pin_memory", systest.Object{"id": "car"})
	seat.Call("recall_memory", systest.Object{"query": "鍵"}).
		Is(`{"items":[{"id":"car", "kind":"config", "content":"車の鍵", "importance":9, "observedAt":"2026-01-31T00:00:00.000Z"}]}`)
	if saved := systest.ReadFile(t, filepath.Join(dir, "car.md")); !strings.Contains(saved, `mine: "kept"`) {
		t.Errorf("a key that was added by hand is gone:\n%s", saved)
	}

	systest.WriteFile(t, path, "---\nkind: fact\nimportance: high\n---\nThe key is lost\n")
	recalls(t, seat, "lost", "The key is lost")
	s.Get("/api/notices").Is(`{"notices":[{"code":"MEMORY_KEY_IGNORED", "message":"%s, line 3: *importance*"}]}`, path)
	lost := systest.Object{"id": strings.TrimSuffix(filepath.Base(path), ".md")}
	seat.Call("pin_memory", lost)
	expect.Mentions(t, systest.ReadFile(t, path), "importance: 5", `importance_as_written: "high"`)

	systest.WriteFile(t, path, "---\nkind: fact\n---\nThe key is in the caf\xe9\n")
	recalls(t, seat, "key", "A spare key is next door")
	s.Get("/api/notices").Is(`{"notices":[{"code":"MEMORY_FILE_INVALID", "message":"%s, line 4: *"}]}`, path)
	seat.Refused("pin_memory", lost, "MEMORY_FILE_INVALID", "line 4")
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	recalls(t, seat, "key", "A spare key is next door")
	s.Get("/api/notices").Is(`{"notices":[]}`)

	if err := os.RemoveAll(filepath.Join(s.Root, "state", "memory-index")); err != nil {
		t.Fatal(err)
	}
	recalls(t, seat, "鍵", "車の鍵")
}

func TestNotesAreSearchedCorrectedAndDeleted(t *testing.T) {
	s, bot, seat := mindful(t)
	long := strings.Repeat("Nothing here. ", 100) + "Restore from the NAS. " + strings.Repeat("Nor here. ", 100)
	s.Do("POST "+bot.Path+"/knowledge", systest.Object{"title": "Chores", "content": long}).Has(201).Is(`{"id":"knowledge-*", "title":"Chores"}`)
	saved := seat.Call("record_knowledge", systest.Object{"title": `Restore: "how"`, "content": "バックアップから復元する手順", "tags": []string{"ops"}, "source": "wiki"}).
		Is(`{"knowledge":{"id":"knowledge-*", "path":"%s/rag/notes/knowledge-*.md", "scope":"personal", "createdAt":"<time>"}}`, bot.Dir)
	found := seat.Call("search_knowledge", systest.Object{"query": "restore"}).Is(`{"scope":"personal", "items":[
		{"title":"Restore: \"how\"", "excerpt":"バックアップから復元する手順", "source":"wiki", "tags":["ops"], "confidence":"medium", "createdAt":"<time>"},
		{"title":"Chores", "excerpt":"…*Restore from the NAS*…", "tags":[]}]}`)

	systest.WriteFile(t, filepath.Join(filepath.Dir(saved.Text("knowledge.path")), "router.md"), "# Router\n\nIts reset is at the back.\n")
	s.Get(bot.Path + "/knowledge?query=reset").Is(`{"items":[{"id":"router", "title":"Router", "excerpt":"Its reset is at the back."}]}`)

	note := bot.Path + "/knowledge/entries/" + saved.Text("knowledge.id")
	s.Do("PUT "+note, systest.Object{"title": "復元", "content": "# 復元\n\n---\n新しい手順"}).Has(204)
	s.Get(note).Is(`{"title":"復元", "content":"# 復元\n\n---\n新しい手順", "tags":["ops"]}`)
	s.Do("DELETE "+note, nil).Has(204)
	s.Do("GET "+note, nil).Refuses(404, "KNOWLEDGE_NOT_FOUND")
	s.Get(bot.Path+"/knowledge/entries").Is(`{"items":[{"id":"router"}, {"id":%q}]}`, found.List("items")[1].Text("id"))
}

func TestFinishedTurnsBecomeMemoryCandidates(t *testing.T) {
	s, bot, seat := mindful(t)
	seat.Call("list_memory_candidates", nil).Is(`{"imported":0, "items":[]}`)
	bot.Ask("I moved to Nara")
	bot.Ask(strings.Repeat("long ", 300))
	turns := seat.Call("list_memory_candidates", nil).Is(`{"status":"snapshot", "imported":2, "resynced":false, "items":[
		{"id":"turn-*", "user":"I moved to Nara", "from":["user"], "assistant":"echo: I moved to Nara", "completedAt":"<time>", "truncated":false},
		{"user":"long *…", "truncated":true}]}`).List("items")
	moved, long := turns[0].Text("id"), turns[1].Text("id")
	s.Get(bot.Path+"/memory/candidates?limit=1").Is(`{"status":"delta", "imported":0, "items":[{"id":%q}]}`, moved)

	seat.Refused("organize_memory_candidate", systest.Object{"candidateId": moved, "memories": []systest.Object{{"content": "Half of Nara"}, {"content": ""}}}, "MEMORY_CONTENT_INVALID")
	seat.Call("organize_memory_candidate", systest.Object{"candidateId": moved, "memories": []systest.Object{{"content": "Lives in Nara"}, {"content": "Moved", "scope": "shared"}}}).
		Is(`{"id":%q, "status":"organized", "memories":[{"scope":"personal"}, {"scope":"shared"}]}`, moved)
	seat.Call("recall_memory", systest.Object{"query": "nara"}).Is(`{"items":[{"metadata":{"candidateId":%q}}]}`, moved)
	seat.Call("dismiss_memory_candidate", systest.Object{"candidateId": long}).Is(`{"id":%q, "status":"dismissed"}`, long)
	s.Do("POST "+bot.Path+"/memory/candidates/"+moved+"/dismiss", nil).Refuses(404, "MEMORY_CANDIDATE_NOT_FOUND")
	seat.Call("list_memory_candidates", nil).Is(`{"items":[]}`)
}

func TestBadMemoriesAndNotesAreRefused(t *testing.T) {
	s, bot, seat := mindful(t)
	for _, bad := range []struct {
		route string
		body  any
		code  string
	}{
		{"POST /memory", systest.Object{}, "MEMORY_CONTENT_INVALID"},
		{"POST /memory", systest.Object{"content": strings.Repeat("x", 20001)}, "MEMORY_CONTENT_INVALID"},
		{"POST /memory", systest.Object{"content": "x", "kind": "rumour"}, "MEMORY_KIND_INVALID"},
		{"POST /memory", systest.Object{"content": "x", "scope": "world"}, "MEMORY_SCOPE_INVALID"},
		{"POST /memory", systest.Object{"content": "x", "importance": 0}, "MEMORY_IMPORTANCE_INVALID"},
		{"POST /memory", systest.Object{"content": "x", "importance": 1.5}, "MEMORY_IMPORTANCE_INVALID"},
		{"POST /memory/consolidate-growth", systest.Object{"content": "x"}, "MEMORY_IDS_INVALID"},
		{"POST /memory/candidates/turn-1/organize", systest.Object{"memories": []systest.Object{}}, "MEMORY_CANDIDATE_MEMORIES_INVALID"},
		{"POST /knowledge", systest.Object{"content": "x"}, "KNOWLEDGE_TITLE_INVALID"},
		{"POST /knowledge", systest.Object{"title": "x", "content": " "}, "KNOWLEDGE_CONTENT_INVALID"},
		{"GET /memory?query=", nil, "SEARCH_QUERY_INVALID"},
		{"GET /knowledge?query=x&scope=world", nil, "MEMORY_SCOPE_INVALID"},
	} {
		s.Do(strings.Replace(bad.route, " ", " "+bot.Path, 1), bad.body).Refuses(400, bad.code)
	}
	s.Do("GET /api/bots/nobody/memory?query=x&scope=shared", nil).Refuses(404, "BOT_NOT_FOUND")
	remember(seat, "Makes the folder", 5)
	systest.WriteFile(t, filepath.Join(bot.Dir, "outside.md"), "Not a memory")
	seat.Refused("pin_memory", systest.Object{"id": "../../outside"}, "MEMORY_NOT_FOUND")
	if err := os.Symlink(filepath.Join(bot.Dir, "outside.md"), filepath.Join(bot.Dir, "memory", "entries", "link.md")); err != nil {
		t.Fatal(err)
	}
	recalls(t, seat, "memory")
}
