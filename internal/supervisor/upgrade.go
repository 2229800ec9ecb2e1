package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// MoveServerFiles takes the server's settings and keys out of shared/tools, where v0.1 kept them. The caller holds the lock.
//
// It does so once, which the new folder's presence records. What appears in the old places later may be a bot's work.
func MoveServerFiles(root layout.Root) error {
	if _, err := os.Lstat(root.Server()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A start that is cut off leaves the draft, and the next one goes on with it.
	draft := root.Server() + ".new"
	if err := os.MkdirAll(draft, 0o700); err != nil {
		return err
	}
	for name, former := range layout.FormerPlaces {
		if err := moveFiles(root, former, userfile.Folder(draft), name); err != nil {
			return fmt.Errorf("move %s to %s: %w", root.Path(former), root.Server(name), err)
		}
	}
	return userfile.Move(draft, root.Server())
}

// moveFiles copies and then deletes, since the shared folder may be on another disk.
func moveFiles(root layout.Root, from string, to userfile.Folder, name string) error {
	err := fs.WalkDir(os.DirFS(string(root)), from, func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			if content, err = os.ReadFile(root.Path(path)); err == nil {
				err = to.Write(name+strings.TrimPrefix(path, from), content)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(root.Path(from))
}
