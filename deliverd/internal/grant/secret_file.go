package grant

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"bellteam/internal/store/userfile"
)

// The path that bots are told is among the shared tools, which every bot reads. So it is only a link, and the kernel
// judges a reader by the file behind it.

// File is where a secret's value is. While the bot that asked may read it, that is a folder which this bot reaches
// already, so that its running code can read the secret at once. Other readers get the one file added to their reach.
func (s Secrets) File(secret Secret) string {
	if secret.askerReads {
		return filepath.Join(s.Root.Given(secret.AskedBy), "secrets", secret.ID)
	}
	return s.Root.Server("secrets", secret.ID)
}

// otherFile is where the value was before its asker's grant last changed.
func (s Secrets) otherFile(secret Secret) string {
	secret.askerReads = !secret.askerReads && secret.AskedBy != ""
	return s.File(secret)
}

// Tools is the folder of the shared tools. A bot may have been let write there.
func (s Secrets) Tools() userfile.Folder { return userfile.Folder(s.Root.Path("shared", "tools")) }

// LinkName is Path within Tools.
func (s Secret) LinkName() string { return filepath.Join(s.ToolID, "secrets", s.ID) }

func (s Secrets) write(secret Secret, value []byte) error {
	if err := os.MkdirAll(filepath.Dir(s.File(secret)), 0o700); err != nil {
		return err
	}
	if err := userfile.Write(s.File(secret), value); err != nil {
		return err
	}
	return s.link(secret)
}

// Settle brings a secret's file and its link in line with who reads it.
func (s Secrets) Settle(secret Secret) error {
	if _, err := os.Lstat(s.File(secret)); errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(s.otherFile(secret)); err != nil {
			return nil //nolint:nilerr // The owner has removed the file by hand.
		}
		if err := userfile.Move(s.otherFile(secret), s.File(secret)); err != nil {
			return err
		}
	}
	return s.link(secret)
}

// link makes a relative link, which still holds when the data folder has moved.
func (s Secrets) link(secret Secret) error {
	if err := os.MkdirAll(string(s.Tools()), 0o700); err != nil {
		return err
	}
	tools, toolsErr := filepath.EvalSymlinks(string(s.Tools()))
	file, fileErr := filepath.EvalSymlinks(s.File(secret))
	target, err := filepath.Rel(filepath.Dir(filepath.Join(tools, secret.LinkName())), file)
	if err := errors.Join(toolsErr, fileErr, err); err != nil {
		return err
	}
	if present, _ := os.Readlink(s.Root.Path(secret.Path())); present == target {
		return nil
	}
	return s.Tools().Link(secret.LinkName(), target)
}

func (s Secrets) removeFiles(secret Secret) error {
	_ = s.Tools().Remove(secret.LinkName()) // A link that stays leads nowhere.
	for _, path := range []string{s.File(secret), s.otherFile(secret)} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
	}
	return nil
}
