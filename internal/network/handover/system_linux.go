package handover

import (
	"os"

	"golang.org/x/sys/unix"
)

// newTableFile makes a file in memory: a mapped one on a full disk would crash whoever writes to it.
func newTableFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("bellteam-streams", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "streams")
	return file, file.Truncate(int64(tableBytes))
}

// countWritten adds the bytes that the peer has acknowledged to those still in the send queue.
// tcpi_bytes_sent would not do, since it counts again what a full device queue has turned back.
func countWritten(fd int) (written uint64, known bool) {
	// For Multipath TCP, the figures would be those of one path.
	if protocol, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_PROTOCOL); err != nil || protocol != unix.IPPROTO_TCP {
		return 0, false
	}
	for {
		before, errBefore := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
		queued, errQueue := unix.IoctlGetUint32(fd, unix.SIOCOUTQ)
		after, errAfter := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
		if errBefore != nil || errQueue != nil || errAfter != nil {
			return 0, false
		}
		// Otherwise an acknowledgement came in between, and moved bytes from one figure to the other.
		if before.Bytes_acked == after.Bytes_acked {
			return after.Bytes_acked + uint64(queued), true
		}
	}
}
