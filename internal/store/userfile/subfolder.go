package userfile

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// A File is one of a tree's.
type File struct {
	Content    []byte
	Executable bool
}

// WriteTree puts a subfolder with just these files in the place of whatever has that name. It is made under the
// name draft, so that nobody sees a part of it.
func (f Folder) WriteTree(name, draft string, files map[string]File) error {
	return f.within("write", name, func(root *os.Root) error {
		if err := root.RemoveAll(draft); err != nil { // A crash may have left one.
			return err
		}
		defer func() { _ = root.RemoveAll(draft) }()
		for within, file := range files {
			if err := create(root, filepath.Join(draft, within), file); err != nil {
				return err
			}
		}
		if err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
			return err
		}
		return cmp.Or(root.Rename(draft, name), syncIn(root, filepath.Dir(name)))
	})
}

func create(root *os.Root, name string, file File) error {
	mode := fs.FileMode(0o600)
	if file.Executable {
		mode = 0o700
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	created, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = created.Write(file.Content)
	return cmp.Or(err, created.Sync(), created.Close())
}

// RemoveAll deletes a subfolder with all that it holds. Of a link it deletes only the link.
func (f Folder) RemoveAll(name string) error {
	return f.within("remove", name, func(root *os.Root) error { return root.RemoveAll(name) })
}
