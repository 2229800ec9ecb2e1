package userfile

import (
	"errors"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// NearestWritable gives dir or, while that is not there, the folder in which it would be made. It fails
// unless this user can write to that folder, and makes nothing.
func NearestWritable(dir string) (string, error) {
	for errors.Is(unix.Access(dir, unix.F_OK), fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir, unix.Access(dir+"/", unix.W_OK|unix.X_OK)
}
