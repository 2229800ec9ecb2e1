package homes

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	"bellteam/internal/store/userfile"
)

// A Home is one bot's HOME. The bot can put anything there, so no method follows a link out of it, and
// each clears away what stands where one of our files belongs.
type Home struct {
	userfile.Folder
	root *os.Root
}

// In runs work on the HOME at a path.
func In(dir string, work func(Home) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return work(Home{userfile.Folder(dir), root})
}

// MakeDir makes a folder and those that lead to it. A link or a file that has the place of one is removed.
func (h Home) MakeDir(name string) error {
	if name == "." {
		return nil
	}
	if err := h.MakeDir(filepath.Dir(name)); err != nil {
		return err
	}
	if info, err := h.root.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	if err := unlessMissing(h.root.Remove(name)); err != nil {
		return err
	}
	return h.root.MkdirAll(name, 0o700)
}

// Place puts a file there, unless it is there already.
func (h Home) Place(name string, content []byte, mode fs.FileMode) error {
	if info, err := h.root.Lstat(name); err == nil && info.Mode() == mode {
		if present, err := h.ReadFile(name); err == nil && bytes.Equal(present, content) {
			return nil
		}
	}
	if err := h.makeRoom(name); err != nil {
		return err
	}
	if err := h.Write(name, content); err != nil {
		return err
	}
	return h.root.Chmod(name, mode)
}

func (h Home) placeJSON(name string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return h.Place(name, content, 0o600)
}

func (h Home) placeLink(name, target string) error {
	if present, _ := h.root.Readlink(name); present == target {
		return nil
	}
	if err := h.makeRoom(name); err != nil {
		return err
	}
	return h.Link(name, target)
}

// makeRoom readies the place for a file or a link. A folder that is there may hold the bot's work, so it goes to NAME.own.
func (h Home) makeRoom(name string) error {
	if err := h.MakeDir(filepath.Dir(name)); err != nil {
		return err
	}
	if info, err := h.root.Lstat(name); err != nil || !info.IsDir() {
		return unlessMissing(err)
	}
	aside := name + ".own"
	if _, err := h.root.Lstat(aside); err == nil {
		aside += "-" + rand.Text()
	}
	return h.root.Rename(name, aside)
}

// Discard removes something that we have placed, as far as it can.
func (h Home) Discard(name string) { _ = h.root.RemoveAll(name) }

// withdraw removes a copy or a link whose original has gone. A folder in its place is the bot's own, and stays.
func (h Home) withdraw(name string) { _ = h.root.Remove(name) }

// recall reads one of our JSON files. The bot can spoil it, which then counts as its absence.
func (h Home) recall(name string, value any) { _ = h.ReadJSON(name, value) }
