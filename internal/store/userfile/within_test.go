package userfile_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"bellteam/internal/store/userfile"
	"bellteam/internal/test/expect"
)

func TestNoLinkOrPipeLeadsAFolderAstray(t *testing.T) {
	outside, folder := t.TempDir(), userfile.Folder(t.TempDir())
	private := filepath.Join(outside, "private")
	expect.NoError(t, errors.Join(
		os.WriteFile(private, []byte("not the bot's"), 0o600),
		os.Symlink(outside, folder.Path("door")),
		os.Symlink(private, folder.Path("link")),
		os.Symlink(private, folder.Path("log")),
		os.Symlink("notes/own", folder.Path("near")),
		syscall.Mkfifo(folder.Path("pipe"), 0o600),
		folder.Write("notes/own", []byte("the bot's")),
	))

	for _, name := range []string{"link", "door/private", "../" + filepath.Base(outside) + "/private", "pipe", "notes"} {
		if content, err := folder.ReadFile(name); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("reading %s gave %q, %v", name, content, err)
		}
	}
	_, listed := folder.List("door")
	_, listedPipe := folder.List("pipe")
	_, created := folder.Create("door/private")
	for i, err := range []error{
		listed, listedPipe, created, folder.Write("door/private", nil), folder.Link("door/private", "x"), folder.Remove("door/private"),
	} {
		if err == nil {
			t.Errorf("attempt %d went through", i)
		}
	}

	// A write takes the link's own place.
	log, err := folder.Create("log")
	expect.NoError(t, errors.Join(err, log.Close(), folder.Write("link", []byte("replaced"))))
	near, _ := folder.ReadText("near")
	replaced, _ := folder.ReadText("link")
	kept, _ := userfile.ReadText(private)
	if near != "the bot's" || replaced != "replaced" || kept != "not the bot's" {
		t.Errorf("got %q, %q and %q", near, replaced, kept)
	}
	if _, err := folder.ReadFile("absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}
