package mirror

import "golang.org/x/sys/unix"

const (
	renameExchange    = unix.RENAME_SWAP
	renameUnlessThere = unix.RENAME_EXCL
)

var renameAt = unix.RenameatxNp
