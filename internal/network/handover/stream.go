package handover

import (
	"fmt"
	"net"
	"time"
)

// Stream is a connection of which the Holder has a copy. One goroutine writes to it and ends it.
type Stream struct {
	conn   *net.TCPConn
	lease  *Lease
	number int
	slot   *slot
}

// Note gives the note of the last write.
func (s *Stream) Note() string {
	last := s.slot.current()
	return string(last.note[:last.length])
}

// Write sends data. The note, which must not be empty, says where the stream stands afterwards.
// After an error, the stream can only be closed or left.
func (s *Stream) Write(data net.Buffers, note string) error {
	if len(note) > MaxNote {
		return fmt.Errorf("a stream's note has %d bytes", len(note))
	}
	size := 0
	for _, part := range data {
		size += len(part)
	}
	s.slot.begin(size, note)
	written, err := data.WriteTo(s.conn)
	switch written {
	case int64(size):
		s.slot.commit()
	case 0:
		s.slot.rollBack()
	}
	return err
}

// SetWriteDeadline is that of net.Conn, and may be called from any goroutine.
func (s *Stream) SetWriteDeadline(deadline time.Time) { _ = s.conn.SetWriteDeadline(deadline) }

// AwaitHangUp returns when the client has gone, or the stream has been closed or left.
func (s *Stream) AwaitHangUp() {
	for ignored := make([]byte, 128); ; {
		if _, err := s.conn.Read(ignored); err != nil {
			return
		}
	}
}

// Close ends the stream for its client.
func (s *Stream) Close() {
	s.lease.freeSlot(s.number)
	s.Leave()
}

// Leave lets go of the stream, and leaves it open for the next gateway.
func (s *Stream) Leave() { _ = s.conn.Close() }

func (s *Stream) countWritten() (written uint64, known bool) {
	_ = withDescriptor(s.conn, func(fd int) error {
		written, known = countWritten(fd)
		return nil
	})
	return written, known
}
