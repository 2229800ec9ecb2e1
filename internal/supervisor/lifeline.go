package supervisor

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"syscall"
	"time"
)

// seatsTimeout is how long seats may take to end their CLIs once the lifeline is cut.
const seatsTimeout = 10 * time.Second

// A lifeline ties daemons and seats to the supervisor: they stop when their end reads EOF, as it does
// however the supervisor dies. It is a socket, not a pipe, so that our end reads EOF in turn once the
// last of them has gone.
type lifeline struct {
	ours   *net.UnixConn
	theirs *os.File
}

// newLifeline must come before the first child, which would inherit both ends.
func newLifeline() (*lifeline, error) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, fmt.Errorf("make the lifeline: %w", err)
	}
	syscall.CloseOnExec(ends[1])
	ours := os.NewFile(uintptr(ends[0]), "lifeline")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, fmt.Errorf("make the lifeline: %w", err)
	}
	return &lifeline{conn.(*net.UnixConn), os.NewFile(uintptr(ends[1]), "lifeline")}, nil
}

// cut tells those who still hold the lifeline to stop, and waits for them.
func (l *lifeline) cut() {
	defer l.ours.Close()
	_ = l.theirs.Close()
	_ = l.ours.CloseWrite() // Fails on macOS when nobody is left, and then the read ends at once.
	_ = l.ours.SetReadDeadline(time.Now().Add(seatsTimeout))
	if _, err := io.Copy(io.Discard, l.ours); err != nil {
		slog.Warn("a seat did not close in time", "error", err)
	}
}
