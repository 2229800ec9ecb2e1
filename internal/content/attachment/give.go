package attachment

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// OpenKept opens a file that the server has kept. One that a bot has sent is in that bot's folder, where it may have
// put a link in the place of the file or of its folders.
func OpenKept(path string) (*os.File, fs.FileInfo, error) {
	dir, name := filepath.Split(path)
	if sender, isAsset := strings.CutSuffix(path, "/"+layout.Asset(name)); isAsset {
		dir, name = sender, layout.Asset(name)
	}
	return userfile.Folder(dir).Open(name)
}

// Give puts a kept image or file where a bot can read it, and gives its whole path there. stored is its
// path within the data folder. If the file has gone, or its sender has put a link in its place, the path leads nowhere.
func Give(root layout.Root, botID, stored string) (string, error) {
	name := filepath.Base(stored)
	path := filepath.Join(root.GivenFiles(botID), name)
	if _, err := os.Lstat(path); err == nil {
		return path, nil
	}
	from := Locate(root, stored)
	source, info, err := OpenKept(from)
	if err != nil {
		return path, nil //nolint:nilerr // The rest of the message still counts.
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if shareDisk(root, from, info, path) != nil {
		_, err = userfile.Folder(root.GivenFiles(botID)).Copy(name, source)
	}
	return path, err
}

// shareDisk gives a file a second name, which takes no room. The sender may change what is at from
// meanwhile, so the link is made out of all bots' reach, and checked against the file that was opened.
func shareDisk(root layout.Root, from string, opened fs.FileInfo, to string) error {
	draft := root.ThisRun("given-" + uuid.NewString())
	if err := os.Link(from, draft); err != nil {
		return err
	}
	defer os.Remove(draft)
	if linked, err := os.Lstat(draft); err != nil || !os.SameFile(linked, opened) {
		return errors.Join(fs.ErrInvalid, err)
	}
	return os.Rename(draft, to)
}
