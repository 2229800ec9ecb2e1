package bots_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/test/systest"
)

func TestCharacterSheetsAndABotsImagesAreOnlyItsOwnPlainFiles(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot, other := s.CreateBot("Mio", "claude"), s.CreateBot("Other", "claude")
	picture, outside := systest.PNG(1), t.TempDir()
	sheets := filepath.Join(bot.Dir, "assets", "character-sheet")
	drawn := filepath.Join(bot.Home(), ".grok", "sessions", url.QueryEscape(bot.Dir), "session", "images")
	err := errors.Join(
		os.MkdirAll(filepath.Join(sheets, "drafts"), 0o700), os.MkdirAll(drawn, 0o700),
		os.Symlink(filepath.Join(outside, "secret.png"), filepath.Join(sheets, "link.png")), os.Symlink(outside, filepath.Join(bot.Dir, "door")))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{sheets + "/Front.PNG", sheets + "/notes.txt", sheets + "/drafts/try.png", outside + "/secret.png", drawn + "/cat.png"} {
		systest.WriteFile(t, path, string(picture.Data))
	}

	listed := s.Get(bot.Path+"/character-sheet").Is(`{"sheets":[{"file":"Front.PNG", "size":%d, "updatedAt":"<time>"}]}`, len(picture.Data))
	served := s.Do("GET "+listed.Text("sheets.0.url"), nil)
	if served.HasHeaders("Content-Type: image/png", "Cache-Control: private, no-cache"); !bytes.Equal(served.Raw, picture.Data) {
		t.Error("the sheet is not the file")
	}
	s.Do("GET "+bot.Path+"/character-sheet/notes.txt", nil).Refuses(http.StatusBadRequest, "CHARACTER_SHEET_INVALID")
	s.Do("GET "+bot.Path+"/character-sheet/link.png", nil).Refuses(http.StatusNotFound, "CHARACTER_SHEET_NOT_FOUND")

	seat := bot.Seat()
	for image, code := range map[string]string{
		"../" + other.ID + "/a.png":       "IMAGE_PATH_INVALID",
		"door/secret.png":                 "IMAGE_PATH_INVALID",
		"assets/character-sheet/link.png": "IMAGE_FILE_INVALID",
		"images/dog.png":                  "IMAGE_FILE_NOT_FOUND",
	} {
		seat.Refused("sendmessage", systest.Object{"target": "user", "message": "Look.", "image": image}, code)
	}
	seat.Call("sendmessage", systest.Object{"target": other.ID, "message": "A cat.", "image": "images/cat.png"})
	if got := s.AwaitRequest("A cat.").Images; got != 1 {
		t.Errorf("the other bot's model got %d images, want 1", got)
	}
}
