package storage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// originalRuntime gives testdata/runtime, the original's layout with a state volume, and what a repository cannot hold.
func originalRuntime(t *testing.T) (data, volume string) {
	runtime := t.TempDir()
	expect.NoError(t, os.CopyFS(runtime, os.DirFS("testdata/runtime")))
	data, volume = runtime+"/data", runtime+"/server-only/state-data"
	for _, mountPoint := range []string{"state", "rooms", "owner", "logs", "shared/tools/bellteam-settings", "shared/tools/apns"} {
		expect.NoError(t, os.MkdirAll(filepath.Join(data, mountPoint), 0o700))
	}
	systest.Plant(t, volume+"/state/bots/mio/messages/assets/d2-1.png", string(systest.PNG(1).Data))
	return data, volume
}

func TestAnImportReadsTheOriginalsStateVolumeWhereverItIs(t *testing.T) {
	for name, arrange := range map[string]func(t *testing.T, data, volume string) (args []string){
		"beside the data": func(_ *testing.T, data, _ string) []string { return []string{data} },
		"named": func(t *testing.T, data, volume string) []string {
			elsewhere := filepath.Join(t.TempDir(), "volume")
			expect.NoError(t, os.Rename(volume, elsewhere))
			return []string{data, "--state", elsewhere}
		},
		"copied out of the container": func(t *testing.T, data, volume string) []string {
			expect.NoError(t, os.CopyFS(data+"/shared/tools/bellteam-settings", os.DirFS(volume+"/bellteam-settings")))
			for _, folder := range []string{"state", "rooms", "owner", "logs"} {
				expect.NoError(t, os.CopyFS(filepath.Join(data, folder), os.DirFS(filepath.Join(volume, folder))))
			}
			expect.NoError(t, os.RemoveAll(volume))
			return []string{data}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data, volume := originalRuntime(t)
			s, command := systest.New(t), append([]string{"import"}, arrange(t, data, volume)...)

			printed := s.Run(command...)
			expect.Mentions(t, printed,
				"state/bots/ren/bot.json: the bot worked on another computer",
				"bots/gone: skipped: it has no bot.json",
				"logs/direct-messages.jsonl:8: an attached file is gone",
				`state/bots/mio/schedule.json:6: skipped`,
				`state/bots/mio/schedule.json:7: "Wait for CI" waits for a condition`,
				"state/ai-control.json: skipped",
				"Skipped: 3,")
			again := s.Run(command...)
			if !strings.Contains(again, "Nothing was new.") || !strings.Contains(again, "Skipped: 2,") {
				t.Errorf("a second import printed\n%s", again)
			}

			s.Start()
			checkImportedFromTheVolume(t, s)
		})
	}
}

func checkImportedFromTheVolume(t *testing.T, s *systest.Server) {
	s.Get("/api/bots").Is(`{"bots":[{"id":"mio", "name":"Mio", "position":"Editor"}, {"id":"ren", "harness":"codex"}]}`)
	mio := s.Bot("mio")
	expect.Mentions(t, systest.ReadFile(t, mio.Dir+"/drafts/plan.md"), "The plan")
	s.Get(mio.Path + "/schedules").Is(`{"schedules":[{"id":"daily", "enabled":true}, {"id":"ci", "enabled":false}]}`)
	s.Get("/api/bots/ren/schedules").Is(`{"schedules":[]}`)
	s.Get("/api/owner").Is(`{"owner":{"name":"Aki"}}`)
	s.Get("/api/setup").Is(`{"complete":true, "harness":"codex"}`)
	expect.Mentions(t, string(s.Get("/api/settings").Raw), "team.cloudflareaccess.com")

	chat := s.Get(mio.Path + "/messages").Is(`{"items":[
		{"id":"d1", "message":"", "delivery":"delivered", "files":[{"name":"請求書 10月.csv", "size":8}]},
		{"id":"d2", "image_urls":["/api/message-images/mio/d2-1.png"], "files":[{"name":"notes.txt"}]},
		{"id":"d3", "message":"Not that one.", "delivery":"failed", "reason":"STOPPED",
			"quote":{"messageId":"d2", "sender":{"id":"mio", "name":"Mio"}, "text":"Two lines\nof it…"}},
		{"id":"w1", "kind":"interim", "message":"I have told Ren.", "reason":"<absent>"},
		{"id":"d4", "message":"And this?", "delivery":"failed", "reason":"DELIVERY_UNCERTAIN"},
		{"id":"d5", "files":[{"name":"lost.pdf"}]}]}`)
	expect.Equal(t, "the owner's file", string(s.Get(chat.Text("items.0.files.0.url")).Raw), "a,b\n1,2\n")
	expect.Equal(t, "the bot's file", string(s.Get(chat.Text("items.1.files.0.url")).Raw), "Notes\n")
	expect.Equal(t, "the bot's image", s.Get(chat.Text("items.1.image_url")).Raw, systest.PNG(1).Data)
	s.Do("GET "+chat.Text("items.5.files.0.url"), nil).Refuses(404, "FILE_NOT_FOUND")

	posts := s.Get("/api/rooms/desk/messages").Is(`{"items":[{"id":"r1", "message":"See the file.",
		"quote":{"text":"Earlier words", "messageId":"<absent>"},
		"deliveries":[{"target":"mio", "delivery":"failed", "reason":"STOPPED"}]}]}`)
	expect.Equal(t, "the forwarded file", string(s.Get(posts.Text("items.0.files.0.url")).Raw), "a,b\n1,2\n")
}

func TestAnImportFailsAndWritesNothingWhereNoBotCanBeRead(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	before := systest.Tree(t, s.Root)
	refuses := func(cause string, args ...string) {
		t.Helper()
		outcome := s.Try(append([]string{"import"}, args...)...)
		expect.Equal(t, "the exit status", outcome.Code, 1)
		expect.Mentions(t, outcome.Stderr, cause)
	}
	data, volume := originalRuntime(t)
	refuses("is a state volume", volume)
	refuses("has no state/bots", data, "--state", t.TempDir())
	refuses("overlap", data, "--state", s.Root)

	systest.Plant(t, volume+"/state/bots/mio/bot.json", `{"schema":"bellteam.bot.v8", "name":""}`)
	systest.Plant(t, volume+"/state/bots/ren/bot.json", `{`)
	refuses("no bot could be read, so nothing was imported: "+volume+"/state/bots/mio/bot.json: name", data)

	expect.NoError(t, os.RemoveAll(volume+"/state/bots/mio"), os.RemoveAll(volume+"/state/bots/ren"))
	refuses("has no bots", data)

	// The bots' folders still hold the profiles from before the move, which must not pass for the bots.
	expect.NoError(t, os.RemoveAll(volume))
	refuses("keeps them in a volume", data)
	expect.SameEntries(t, systest.Tree(t, s.Root), before)
}
