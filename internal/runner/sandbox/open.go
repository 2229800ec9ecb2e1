package sandbox

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// OpenWithoutLinks opens a clean, absolute path one name at a time, and fails at any link in it.
func OpenWithoutLinks(path string, flags int) (*os.File, error) {
	const enter = searchOnly | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	fd, err := unix.Open("/", enter, 0)
	names := strings.Split(strings.TrimPrefix(path, "/"), "/")
	for i := 0; i < len(names) && err == nil; i++ {
		dir, how := fd, enter
		if i == len(names)-1 {
			how = flags | unix.O_NOFOLLOW | unix.O_CLOEXEC
		}
		fd, err = unix.Openat(dir, names[i], how, 0)
		_ = unix.Close(dir)
	}
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}
