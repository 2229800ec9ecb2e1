package importer

import (
	"cmp"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// ReadDatabase gives read a copy of one of the source's SQLite files, if it is there. The file itself
// is never opened as a database, since even a reader writes beside one that is in WAL mode.
func (im *Import) ReadDatabase(name string, read func(*sql.DB) error) error {
	scratch := filepath.Join(im.Root.Importing(), "copy.db")
	for _, suffix := range []string{"", "-wal", "-shm"} {
		im.Take(name + suffix)
		defer os.Remove(scratch + suffix)
	}
	for _, suffix := range []string{"", "-wal"} {
		source, err := os.Open(im.From(name + suffix))
		if errors.Is(err, fs.ErrNotExist) && suffix != "" {
			break
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			im.Unreadable(name+suffix, err)
			return nil
		}
		if err := cmp.Or(copyTo(scratch+suffix, source), source.Close()); err != nil {
			return err
		}
	}
	db, err := openScratch(scratch)
	if err != nil {
		return err
	}
	return cmp.Or(read(db), db.Close())
}

func copyTo(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}
