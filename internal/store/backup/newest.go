package backup

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"bellteam/internal/store/layout"
)

// NewestGood gives the path of the newest of the server's own backups that is whole, has a daemon's
// database, and has no damaged one. It gives "" if there is none.
func NewestGood(ctx context.Context, root layout.Root, daemon string, check Checker) string {
	for _, made := range list(root.Backups()) {
		path := filepath.Join(root.Backups(), made.GetName())
		if try(ctx, path, daemon, check) == nil {
			return path
		}
	}
	return ""
}

// try reads an archive to its end, and unpacks only its databases, beside it.
func try(ctx context.Context, path, daemon string, check Checker) error {
	archive, err := os.Open(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	scratch, err := os.MkdirTemp(filepath.Dir(path), scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	folder, err := os.OpenRoot(scratch)
	if err != nil {
		return err
	}
	defer folder.Close()
	_, err = read(ctx, archive, func(header *tar.Header, content io.Reader) error {
		if !layout.Matches(header.Name, databases) {
			return nil
		}
		return extract(folder, header, content)
	})
	if err != nil {
		return err
	}
	_, missing := folder.Stat(layout.Relative.Database(daemon))
	return errors.Join(missing, checkDatabases(ctx, layout.Root(scratch), check))
}
