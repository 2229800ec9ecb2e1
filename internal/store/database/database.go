// Package database tells a daemon's database that has been lost from one that has yet to be made.
// SQLite takes a missing or empty file for a new database, so each one that has been made leaves a marker.
package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/userfile"
)

var (
	errMissing = errors.New("the file is missing, although BellTeam has kept data in it")
	errEmpty   = errors.New("the file is empty")
)

// Marker is the file which says that a daemon's database has been made. It is outside state/, which can be lost whole.
func Marker(root layout.Root, daemon string) string { return root.Path("markers", daemon) }

func isMarked(root layout.Root, daemon string) bool {
	_, err := os.Stat(Marker(root, daemon))
	return err == nil
}

// Mark records that a daemon's database has been made.
func Mark(root layout.Root, daemon string) error {
	if isMarked(root, daemon) {
		return nil
	}
	marker := Marker(root, daemon)
	if err := os.MkdirAll(filepath.Dir(marker), 0o700); err != nil {
		return err
	}
	return userfile.Write(marker, fmt.Appendf(nil, "While this file is here, BellTeam does not start without state/%s.db.\n", daemon))
}

// Names lists the daemons that have a database in a data folder, or should.
func Names(root layout.Root) (names []string) {
	for _, pattern := range []string{"markers/[a-z]*", "state/*.db"} {
		found, _ := fs.Glob(os.DirFS(string(root)), pattern) // Only a bad pattern fails.
		for _, name := range found {
			names = append(names, strings.TrimSuffix(filepath.Base(name), ".db"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Verify says what is wrong with the beginning of a daemon's database. It is quick, and changes no data.
// A database that has never been made is in order.
func Verify(ctx context.Context, root layout.Root, daemon string) error {
	path := root.Database(daemon)
	switch file, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist) && isMarked(root, daemon):
		return errMissing
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case file.Size() == 0: // Opening it would delete its -wal file, which may be all that is left.
		return errEmpty
	}
	hasTables, err := sqlite.HasTables(ctx, path)
	if err == nil && !hasTables && isMarked(root, daemon) {
		return errEmpty
	}
	return err
}

// IsDamage reports whether an error means that data is lost, and not only out of reach.
func IsDamage(err error) bool {
	return errors.Is(err, errMissing) || errors.Is(err, errEmpty) || sqlite.IsDamaged(err)
}
