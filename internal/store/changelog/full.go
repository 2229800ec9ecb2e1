package changelog

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"syscall"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"bellteam/internal/fault"
	"bellteam/internal/wait"
)

// CodeDiskFull is the fault of a write that found no room.
const CodeDiskFull = "DISK_FULL"

// probeBytes is the room that must be free before the disk counts as usable again.
const probeBytes = 256 << 10

// Explain turns a write's error for lack of room, in the database or in a file beside it, into a
// fault, and reports the daemon as unable to write until there is room. Other errors pass through.
func (l *Log) Explain(err error) error {
	if !isFull(err) {
		return err
	}
	if l.full.CompareAndSwap(false, true) {
		slog.Error("the disk is full", "error", err)
		l.setWritable(false)
		l.probe <- struct{}{}
	}
	return fault.Unavailable(CodeDiskFull, "The server's disk is full, so nothing was saved. Free some space and try again.")
}

func isFull(err error) bool {
	if refused, ok := errors.AsType[*sqlite.Error](err); ok {
		return refused.Code() == sqlitelib.SQLITE_FULL || refused.Code() == sqlitelib.SQLITE_IOERR_SHMSIZE
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func (l *Log) awaitRoom(ctx context.Context) {
	for wait.For(ctx, probeEvery) {
		if l.hasRoom() {
			slog.Info("the disk has room again")
			l.setWritable(true)
			l.full.Store(false)
			return
		}
	}
}

// hasRoom writes a file beside the database: a write to the database itself could reuse free pages.
func (l *Log) hasRoom() bool {
	path := l.path + "-probe"
	defer os.Remove(path)
	return os.WriteFile(path, make([]byte, probeBytes), 0o600) == nil
}
