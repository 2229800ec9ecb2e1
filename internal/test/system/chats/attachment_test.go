package chats_test

import (
	"bytes"
	"fmt"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func downloads(t *testing.T, s *systest.Server, file systest.JSON, name, content string) {
	t.Helper()
	file.Is(`{"name":%q, "size":%d}`, name, len(content))
	got := s.Do("GET "+file.Text("url"), nil)
	got.HasHeaders("Content-Type: application/octet-stream", "X-Content-Type-Options: nosniff", "Content-Security-Policy: sandbox; *")
	disposition, params, _ := mime.ParseMediaType(got.Header.Get("Content-Disposition"))
	if disposition != "attachment" || params["filename"] != name || string(got.Raw) != content {
		t.Errorf("%q comes as %s %q with %.100q", name, disposition, params["filename"], got.Raw)
	}
}

func givenPath(t *testing.T, s *systest.Server, message, path string) {
	t.Helper()
	if input := s.AwaitRequest(message).Input; !strings.Contains(input, ` file="`+path+`"`) {
		t.Errorf("%s is not in what the model got:\n%s", path, input)
	}
}

func TestABotReadsTheOwnersFilesAndHandsOneBack(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	const page, name = "<script>alert(1)</script>", `見積 "Q3"; $(id) 100%.html`
	form := systest.Form(`{"message":"Read these"}`,
		systest.FormPart{Field: "files", Name: name, Mime: "text/html", Content: page}, systest.FormPart{Field: "files", Name: "../../CLAUDE.md", Mime: "", Content: ""},
		systest.FormPart{Field: "images", Name: "blob", Mime: "image/png", Content: string(systest.PNG(1).Data)})
	id := bot.Post(form, systest.FormHeader, "Idempotency-Key: once").Has(http.StatusOK).Text("delivery_id")
	bot.Post(form, systest.FormHeader, "Idempotency-Key: once").Has(http.StatusOK).Is(`{"delivery_id":%q}`, id)
	bot.ChatIs("owner: Read these", "bot: *")

	files := bot.AwaitItem(`{"id":%q, "image_count":1}`, id).List("files")
	downloads(t, s, files[0], name, page)
	downloads(t, s, files[1], "CLAUDE.md", "")
	path := filepath.Join(s.Root, "given", bot.ID, "files", id+"-1-見積__Q3_____id__100_.html")
	givenPath(t, s, "Read these", path)
	bot.Seat().Call("list_messages", nil).Is(`{"items":[{"filePaths":[%q, "*"]}, {}]}`, path)
	s.Get("/api/search?q=見積").Is(`{"items":[{"messageId":%q}]}`, id)

	bot.Send(`[[sh tr a-z A-Z < ` + path + ` > loud.svg]] [[tool sendmessage {"target":"user", "message":"", "file":"loud.svg"}]]`)
	returned := bot.AwaitItem(`{"direction":"incoming", "files":[{}]}`).List("files")[0]
	expect.NoError(t, os.Remove(filepath.Join(bot.Dir, "loud.svg")))
	downloads(t, s, returned, "loud.svg", strings.ToUpper(page))
}

func TestABotThatAsksReadsTheOwnersFileWithNoCardAndNothingBesideIt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	bot := s.CreateBot("Mio", "claude")
	// A form is whole without its last line break too.
	form := bytes.TrimSpace(systest.Form(`{"message":"Here"}`, systest.FormPart{Field: "files", Name: "plan.txt", Mime: "text/plain", Content: "Sow in April"}))
	id := bot.Post(form, systest.FormHeader).Has(http.StatusOK).Text("delivery_id")
	bot.AwaitIdle()
	const read = `[[tool Read {"file_path":"%s/given/%s/files/%s"}]]`
	bot.Ask(fmt.Sprintf(read, s.Root, bot.ID, id+"-1-plan.txt"))
	bot.Ask("And so?")
	expect.Mentions(t, s.AwaitRequest("And so?").Text(), "Sow in April")

	systest.WriteFile(t, filepath.Join(s.Root, "owner", "diary.txt"), "Not sent")
	bot.Send(fmt.Sprintf(read, s.Root, bot.ID, "../../../owner/diary.txt"))
	bot.AwaitSummary(`{"openCards":1}`)
}

func TestFilesGoBothWaysInARoom(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Plans", []*systest.Bot{bot})
	systest.WriteFile(t, filepath.Join(bot.Dir, "totals.csv"), "3\n")
	s.Model.Alias("Add up", `[[tool respond_to_room {"action":"reply", "file":"totals.csv"}]]`)

	id := room.Post(systest.Form(`{"message":"Add up"}`, systest.FormPart{Field: "files", Name: "figures.csv", Mime: "text/csv", Content: "1,2\r\n"}), systest.FormHeader).Has(http.StatusOK).Text("id")
	room.ChatIs("owner: Add up", "Mio: ")
	givenPath(t, s, "Add up", filepath.Join(s.Root, "given", bot.ID, "files", id+"-1-figures.csv"))
	downloads(t, s, room.Items()[0].List("files")[0], "figures.csv", "1,2\r\n")
	downloads(t, s, room.Items()[1].List("files")[0], "totals.csv", "3\n")
	s.Get("/api/rooms").Is(`{"rooms":[{"recent":{"message":"totals.csv"}}]}`)
}

func TestAFileThatCannotGoIsRefusedAndNothingIsKept(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	small := systest.FormPart{Field: "files", Name: "small.txt", Mime: "text/plain", Content: "small"}
	whole := systest.Form(`{}`, small)
	for code, form := range map[string][]byte{
		"FILE_TOO_LARGE":     systest.Form(`{}`, small, systest.FormPart{Field: "files", Name: "large.bin", Mime: "", Content: strings.Repeat("x", 25<<20+1)}),
		"IMAGE_FILE_INVALID": systest.Form(`{}`, small, systest.FormPart{Field: "images", Name: "fake.png", Mime: "image/png", Content: "<html>"}),
		"FORM_INVALID":       systest.Form(`{}`, small, systest.FormPart{Field: "message", Content: "hello"}),
		"INVALID_JSON":       systest.Form(`{`, small),
		"MESSAGE_REQUIRED":   systest.Form(`{"files":[{"name":"profile", "path":"owner/profile.json"}]}`),
	} {
		bot.Post(form, systest.FormHeader).Refuses(http.StatusBadRequest, code)
	}
	for cut := range len(whole) - len("\r\n") {
		bot.Post(whole[:cut], systest.FormHeader).Refuses(http.StatusBadRequest, "FORM_INVALID")
	}

	outside := filepath.Join(t.TempDir(), "outside.txt")
	systest.WriteFile(t, outside, "not the bot's")
	systest.WriteFile(t, filepath.Join(bot.Dir, "large.bin"), "")
	expect.NoError(t, os.Truncate(filepath.Join(bot.Dir, "large.bin"), 25<<20+1))
	expect.NoError(t, os.Symlink(outside, filepath.Join(bot.Dir, "link")))
	expect.NoError(t, syscall.Mkfifo(filepath.Join(bot.Dir, "pipe"), 0o600))
	seat := bot.Seat()
	for path, code := range map[string]string{
		outside: "FILE_PATH_INVALID", "link": "FILE_PATH_INVALID", bot.Dir + "/../" + bot.ID + "/bot.json": "FILE_PATH_INVALID",
		"pipe": "FILE_PATH_INVALID", ".": "FILE_PATH_INVALID", "absent": "FILE_NOT_FOUND", filepath.Join(bot.Dir, "large.bin"): "FILE_TOO_LARGE",
	} {
		seat.Refused("sendmessage", systest.Object{"target": "user", "message": "Here", "file": path}, code)
	}

	bot.ChatIs()
	for _, dir := range []string{filepath.Join(s.Root, "state", "spool"), filepath.Join(s.Root, "owner", "messages", "assets"), filepath.Join(bot.Dir, "messages", "assets")} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%s has %v", dir, left)
		}
	}
	s.Do("GET /api/message-files/user/profile.json/x", nil).Refuses(http.StatusBadRequest, "FILE_URL_INVALID")
	s.Do("GET /api/message-files/user/"+strings.Repeat("0", 36)+"-1-x/x", nil).Refuses(http.StatusNotFound, "FILE_NOT_FOUND")
}
