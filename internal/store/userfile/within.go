package userfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// maxFileBytes keeps a huge file from filling a daemon's memory.
const maxFileBytes = 64 << 20

// The reasons for which a Folder refuses a name. Each is also an fs.ErrInvalid.
var (
	errLeadsOut = refusal("a link leads out of its folder: replace the link with the file or folder itself")
	errNotPlain = refusal("it is not a plain file")
	errTooLarge = refusal(fmt.Sprintf("it is larger than %d MiB", maxFileBytes>>20))
)

type refusal string

func (r refusal) Error() string { return string(r) }

func (refusal) Is(target error) bool { return target == fs.ErrInvalid }

// A Folder is the path of a folder that a bot can write to. A daemon can reach more than the bot, so it
// touches such a folder only through these methods: no link leads them out of it, and no pipe makes them wait.
type Folder string

// Path gives the whole path of a name, for people to read.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// within runs work on the folder, and has its error name the whole path.
func (f Folder) within(op, name string, work func(*os.Root) error) error {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return err
	}
	defer root.Close()
	if err = work(root); err == nil {
		return nil
	}
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		err = number
	} else if _, ok := errors.AsType[*fs.PathError](err); ok {
		err = errLeadsOut // os.Root does not export this error, its only one that is not the system's.
	}
	return &fs.PathError{Op: op, Path: f.Path(name), Err: err}
}

// Open opens a plain file for reading.
func (f Folder) Open(name string) (file *os.File, info fs.FileInfo, err error) {
	err = f.within("open", name, func(root *os.Root) (err error) {
		if file, err = root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil {
			return err
		}
		if info, err = file.Stat(); err != nil || !info.Mode().IsRegular() {
			_ = file.Close()
			return errNotPlain
		}
		return nil
	})
	return file, info, err
}

// ReadFile gives the content of a plain file.
func (f Folder) ReadFile(name string) ([]byte, error) {
	file, info, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > maxFileBytes {
		return nil, &fs.PathError{Op: "read", Path: f.Path(name), Err: errTooLarge}
	}
	return io.ReadAll(io.LimitReader(file, maxFileBytes))
}

// ReadText is the function ReadText for a name in the folder.
func (f Folder) ReadText(name string) (string, error) {
	data, err := f.ReadFile(name)
	if err != nil {
		return "", err
	}
	return Text(f.Path(name), data)
}

// ReadJSON is the function ReadJSON for a name in the folder.
func (f Folder) ReadJSON(name string, value any) error {
	data, err := f.ReadFile(name)
	if err != nil {
		return err
	}
	return ParseJSON(f.Path(name), data, value)
}

// List gives the names in a subfolder, in no order.
func (f Folder) List(name string) (names []string, err error) {
	err = f.within("list", name, func(root *os.Root) error {
		dir, err := root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err != nil {
			return err
		}
		defer dir.Close()
		names, err = dir.Readdirnames(0)
		return err
	})
	return names, err
}

// Write is the function Write for a name in the folder. It makes the subfolders that lead there, and never the folder itself.
func (f Folder) Write(name string, content []byte) error {
	return f.replace(name, func(draft *os.File) error {
		_, err := draft.Write(content)
		return err
	})
}

// WriteJSON is Write for a value, indented for people to edit.
func (f Folder) WriteJSON(name string, value any) error {
	content, err := indent(value)
	if err != nil {
		return err
	}
	return f.Write(name, content)
}

// Copy is Write for what source gives, and says how many bytes that was.
func (f Folder) Copy(name string, source io.Reader) (size int64, err error) {
	err = f.replace(name, func(draft *os.File) (err error) {
		size, err = io.Copy(draft, source)
		return err
	})
	return size, err
}

func (f Folder) replace(name string, fill func(draft *os.File) error) error {
	return f.within("write", name, func(root *os.Root) error {
		return inParent(root, name, func(parent *os.Root, base string) error {
			draft, err := renameio.NewPendingFile(base,
				renameio.WithRoot(parent), renameio.WithPermissions(0o600), renameio.WithExistingPermissions())
			if err != nil {
				return err
			}
			defer func() { _ = draft.Cleanup() }()
			if err := fill(draft.File); err != nil {
				return err
			}
			return draft.CloseAtomicallyReplace()
		})
	})
}

// Link puts a symbolic link in the place of whatever file or link has that name.
func (f Folder) Link(name, target string) error {
	return f.within("link", name, func(root *os.Root) error {
		return inParent(root, name, func(parent *os.Root, base string) error {
			draft := "." + base + ".link"
			_ = parent.Remove(draft) // A crash may have left one.
			if err := parent.Symlink(target, draft); err != nil {
				return err
			}
			return parent.Rename(draft, base)
		})
	})
}

// Create gives a new, empty file to write to, in the place of whatever file or link has that name.
func (f Folder) Create(name string) (file *os.File, err error) {
	err = f.within("create", name, func(root *os.Root) (err error) {
		_ = root.Remove(name) // If it stays, the next call says so.
		file, err = root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	return file, err
}

// Remove deletes a file or a link, durably.
func (f Folder) Remove(name string) error {
	return f.within("remove", name, func(root *os.Root) error {
		if err := root.Remove(name); err != nil {
			return err
		}
		return syncIn(root, filepath.Dir(name))
	})
}

// inParent makes the subfolder that holds name, runs change in it, and syncs it.
func inParent(root *os.Root, name string, change func(parent *os.Root, base string) error) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	parent, err := root.OpenRoot(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer parent.Close()
	if err := change(parent, filepath.Base(name)); err != nil {
		return err
	}
	return syncIn(parent, ".")
}

func syncIn(root *os.Root, name string) error {
	dir, err := root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
