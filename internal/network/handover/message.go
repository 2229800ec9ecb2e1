package handover

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
)

// A message is four bytes, and may carry a descriptor. Its number is a slot's or one of these.
//
// The holder sends the table, each stream, and the end. After that the gateway sends a slot with a
// descriptor when a stream opens, and a slot alone when one closes.
const (
	messageTable = Capacity + iota
	messageEnd
)

// send sends a message. attached may be nil.
func send(conn *net.UnixConn, number int, attached syscall.Conn) error {
	body := binary.BigEndian.AppendUint32(nil, uint32(number))
	if attached == nil {
		_, err := conn.Write(body)
		return err
	}
	return withDescriptor(attached, func(fd int) error {
		_, _, err := conn.WriteMsgUnix(body, syscall.UnixRights(fd), nil)
		return err
	})
}

// receive reads a message. The file is nil if none came, or this process has no descriptor left for it.
func receive(conn *net.UnixConn) (number int, _ *os.File, _ error) {
	body, control := make([]byte, 4), make([]byte, syscall.CmsgSpace(4))
	size, controlSize, _, _, err := conn.ReadMsgUnix(body, control)
	if err != nil {
		return 0, nil, err
	}
	if size < len(body) {
		return 0, nil, fmt.Errorf("read a hand-over message: %w", io.ErrUnexpectedEOF)
	}
	number = int(binary.BigEndian.Uint32(body))
	if parts, _ := syscall.ParseSocketControlMessage(control[:controlSize]); len(parts) > 0 {
		if fds, _ := syscall.ParseUnixRights(&parts[0]); len(fds) > 0 {
			return number, os.NewFile(uintptr(fds[0]), "stream"), nil
		}
	}
	return number, nil, nil
}

// withDescriptor lends out a descriptor. File.Fd could make every copy of it blocking.
func withDescriptor(holder syscall.Conn, use func(fd int) error) (err error) {
	raw, err := holder.SyscallConn()
	if err != nil {
		return err
	}
	if controlErr := raw.Control(func(fd uintptr) { err = use(int(fd)) }); controlErr != nil {
		return controlErr
	}
	return err
}
