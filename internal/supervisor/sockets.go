package supervisor

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// URL is where a browser on this machine finds a listener.
func URL(address string) string {
	if bound, err := netip.ParseAddrPort(address); err == nil && bound.Addr().IsUnspecified() {
		address = fmt.Sprintf("127.0.0.1:%d", bound.Port())
	}
	return "http://" + address
}

func (s *supervisor) listenTCP(address, flag string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use: stop the program that listens there, or choose another port with %s", address, flag)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", flag, address, err)
	}
	s.atExit(listener.Close)
	return listener, nil
}

func (s *supervisor) listenUnix(name string) (net.Listener, error) {
	listener, err := listenUnix(s.Root.Socket(name))
	if err != nil {
		return nil, err
	}
	s.atExit(listener.Close)
	return listener, nil
}

// listenUnix replaces what is at the path: while we have the lock, that can only be a leftover.
func listenUnix(path string) (*net.UnixListener, error) {
	_ = os.Remove(path)
	return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
}

// duplicate gives a listener as a file for a child. Passing listener.File() would make the socket
// blocking for every process that has it.
func duplicate(listener net.Listener) (*os.File, error) {
	raw, err := listener.(syscall.Conn).SyscallConn()
	if err != nil {
		return nil, err
	}
	var copied int
	controlErr := raw.Control(func(fd uintptr) { copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err := errors.Join(controlErr, err); err != nil {
		return nil, fmt.Errorf("duplicate the socket %s: %w", listener.Addr(), err)
	}
	return os.NewFile(uintptr(copied), listener.Addr().String()), nil
}
