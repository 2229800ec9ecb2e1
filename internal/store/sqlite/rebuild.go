package sqlite

import (
	"errors"
	"os"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// IsDamaged reports whether err comes from a file that is corrupt, or is no database.
func IsDamaged(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return errors.Is(err, errCorrupt)
	}
	primary := failure.Code() & 0xff
	return primary == codes.SQLITE_CORRUPT || primary == codes.SQLITE_NOTADB
}

// Remove deletes a database that is not open and can be made again.
func Remove(path string) {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		_ = os.Remove(path + suffix)
	}
}
