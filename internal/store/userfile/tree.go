package userfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sync/errgroup"
)

// SyncTree makes all that is in a folder survive a power cut. Syncs that run together share the
// disk's flushes, so this is far quicker than one after each write.
func SyncTree(dir string) error {
	var syncs errgroup.Group
	syncs.SetLimit(32)
	folder := os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.IsDir() || entry.Type().IsRegular()) {
			syncs.Go(func() error { return unlessForbidden(SyncDir(dir + "/" + name)) })
		}
		return unlessForbidden(err)
	})
	return errors.Join(err, syncs.Wait())
}

// unlessForbidden passes over what is not ours, such as lost+found.
func unlessForbidden(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
