package mirror

import (
	"errors"

	"golang.org/x/sys/unix"
)

const (
	renameExchange    = unix.RENAME_EXCHANGE
	renameUnlessThere = unix.RENAME_NOREPLACE
)

func renameAt(fromDir int, from string, toDir int, to string, flag uint32) error {
	err := unix.Renameat2(fromDir, from, toDir, to, uint(flag))
	if errors.Is(err, unix.EINVAL) { // So says a file system, such as NFS, that knows no flags.
		return errors.ErrUnsupported
	}
	return err
}
