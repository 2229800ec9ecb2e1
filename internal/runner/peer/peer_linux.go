// Package peer tells a connection that a confined bot has made from one of the owner's on the same machine.
package peer

import (
	"encoding/binary"
	"fmt"
	"math"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"bellteam/internal/runner/sandbox"
)

// MayBeBot reports whether a TCP connection that we have accepted may come from a confined process. A connection from
// this machine passes only when its other end is another user's, or is found in a process that is not confined.
func MayBeBot(local, remote netip.AddrPort) bool {
	local, remote = plain(local), plain(remote)
	if sandbox.Version() == 0 || !isOwn(remote.Addr()) {
		return false
	}
	socket, err := findSocket(remote, local)
	switch {
	case err != nil, socket.Inode == 0: // Its process has sent a request and closed it.
		return true
	case int(socket.UID) != os.Geteuid() && os.Geteuid() != 0: // Root's bots can give a socket to another user.
		return false
	}
	return !heldOutsideSandbox(socket.Inode)
}

func plain(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap().WithZone(""), address.Port())
}

// isOwn reports whether an address is one of this machine's.
func isOwn(address netip.Addr) bool {
	if address.IsLoopback() {
		return true
	}
	own, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(own, func(other net.Addr) bool {
		network, _ := netip.ParsePrefix(other.String())
		return network.Addr() == address
	})
}

// These follow linux/inet_diag.h.
type (
	socketID struct {
		SourcePort, DestinationPort [2]byte
		Source, Destination         [16]byte
		Interface                   uint32
		Cookie                      uint64
	}
	socketQuestion struct {
		Header           unix.NlMsghdr
		Family, Protocol uint8
		_                [2]byte
		States           uint32
		ID               socketID
	}
	socketAnswer struct {
		Header     unix.NlMsghdr
		_, State   uint8
		_          [2]byte
		ID         socketID
		_          [3]uint32
		UID, Inode uint32
	}
)

// findSocket asks the kernel for this machine's TCP socket with these two ends.
func findSocket(source, destination netip.AddrPort) (answer socketAnswer, err error) {
	const anyCookie = math.MaxUint64
	question := socketQuestion{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, ID: socketID{Cookie: anyCookie}}
	if source.Addr().Is4() {
		question.Family = unix.AF_INET
	}
	question.Header = unix.NlMsghdr{Len: uint32(binary.Size(question)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(question.ID.SourcePort[:], source.Port())
	binary.BigEndian.PutUint16(question.ID.DestinationPort[:], destination.Port())
	copy(question.ID.Source[:], source.Addr().AsSlice())
	copy(question.ID.Destination[:], destination.Addr().AsSlice())

	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return answer, err
	}
	kernel := os.NewFile(uintptr(fd), "sock_diag")
	defer kernel.Close()
	if err := binary.Write(kernel, binary.NativeEndian, question); err != nil {
		return answer, err
	}
	// An error comes with the question attached, which makes it no shorter than an answer.
	if err := binary.Read(kernel, binary.NativeEndian, &answer); err != nil {
		return answer, err
	}
	// Where there is no such connection, the kernel may give a listener on the source's port.
	if answer.Header.Type != unix.SOCK_DIAG_BY_FAMILY || answer.State == unix.BPF_TCP_LISTEN {
		return answer, os.ErrNotExist
	}
	return answer, nil
}

// lastHolder spares most searches, since one browser or proxy makes most connections.
var lastHolder atomic.Int64

func heldOutsideSandbox(inode uint32) bool {
	socket := fmt.Sprintf("socket:[%d]", inode)
	if holdsOutsideSandbox(int(lastHolder.Load()), socket) {
		return true
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && holdsOutsideSandbox(pid, socket) {
			lastHolder.Store(int64(pid))
			return true
		}
	}
	return false
}

func holdsOutsideSandbox(pid int, socket string) bool {
	if _, confined := sandbox.MarkOf(pid); confined {
		return false
	}
	dir := fmt.Sprintf("/proc/%d/fd/", pid)
	descriptors, _ := os.ReadDir(dir)
	return slices.ContainsFunc(descriptors, func(descriptor os.DirEntry) bool {
		target, _ := os.Readlink(dir + descriptor.Name())
		return target == socket
	})
}
