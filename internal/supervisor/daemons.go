package supervisor

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"bellteam/internal/credential"
	"bellteam/internal/daemon"
	"bellteam/internal/daemon/logs"
	"bellteam/internal/network/handover"
	pb "bellteam/proto/bellteam/v1"
)

// A recipe is how to start one daemon.
type recipe struct {
	name string
	// listeners are the held sockets that each of its processes inherits, beside files.
	listeners map[string]net.Listener
	files     map[string]*os.File
	output    *logs.Pipe
}

// prepareDaemons opens what each daemon inherits, and makes its keeper.
func (s *supervisor) prepareDaemons(lock *os.File) error {
	owner, err := s.listenTCP(s.Listen, "--listen")
	if err != nil {
		return err
	}
	mcp, err := s.listenTCP(s.MCPListen, "--mcp-listen")
	if err != nil {
		return err
	}
	guest, err := s.listenTCP(s.GuestListen, "--guest-listen")
	if err != nil {
		return err
	}
	s.addresses = &pb.Addresses{Guest: guest.Addr().String(), Owner: owner.Addr().String(), Mcp: mcp.Addr().String()}
	if err := credential.In(s.Root).MakeCommandSecret(); err != nil {
		return err
	}
	if err := s.holdStreams(); err != nil {
		return err
	}

	for _, name := range daemon.Names {
		grpc, err := s.listenUnix(name)
		if err != nil {
			return err
		}
		r := recipe{
			name:      name,
			listeners: map[string]net.Listener{daemon.FileGRPC: grpc},
			files:     map[string]*os.File{daemon.FileLifeline: s.lifeline.theirs, daemon.FileLock: lock},
		}
		switch name {
		case daemon.Gateway:
			r.listeners[daemon.FileOwnerHTTP] = owner
			r.listeners[daemon.FileGuestHTTP] = guest
		case daemon.Mcpd:
			r.listeners[daemon.FileMCPHTTP] = mcp
		}
		if r.output, err = logs.NewPipe(s.Root, name); err != nil {
			return err
		}
		s.atExit(r.output.Close)
		s.keepers = append(s.keepers, &keeper{
			name:       name,
			stateless:  name == daemon.Gateway || name == daemon.Mcpd,
			launch:     func(serial int32) (*process, error) { return s.launch(r, serial) },
			output:     r.output,
			forced:     s.forced,
			state:      pb.DaemonState_DAEMON_STATE_STARTING,
			since:      time.Now(),
			requests:   make(chan chan error),
			firstStart: make(chan error, 1),
		})
	}
	return nil
}

// holdStreams holds the event streams while one gateway gives way to the next.
func (s *supervisor) holdStreams() error {
	listener, err := s.listenUnix(handover.SocketName)
	if err != nil {
		return err
	}
	streams, err := handover.Hold(s.Root, listener)
	if err == nil {
		s.atExit(streams.Close)
	}
	return err
}

// launch starts a daemon's next process, from whatever binary is at our path by now.
func (s *supervisor) launch(r recipe, serial int32) (*process, error) {
	// The held socket may be answered by the previous process, so health is asked on one of its own.
	socketName := fmt.Sprintf("%s-%d", r.name, serial)
	control, err := listenUnix(s.Root.Socket(socketName))
	if err != nil {
		return nil, err
	}
	control.SetUnlinkOnClose(false)
	defer control.Close()
	listeners := maps.Clone(r.listeners)
	listeners[daemon.FileControl] = control

	files := maps.Clone(r.files)
	for name, listener := range listeners {
		if files[name], err = duplicate(listener); err != nil {
			return nil, err
		}
		defer files[name].Close()
	}
	cmd := exec.Command(s.binary, s.Arguments(r.name, s.addresses)...)
	cmd.Stdout, cmd.Stderr = r.output.Input, r.output.Input
	daemon.PassFiles(cmd, files)
	return s.startProcess(cmd, r.name, socketName)
}

// ownPath is the path by which this binary was called. os.Executable follows links, and would miss
// an upgrade that points one at a new file.
func ownPath() (string, error) {
	resolved, err := os.Executable()
	if err != nil {
		return "", err
	}
	called, _ := exec.LookPath(os.Args[0])
	calledFile, _ := os.Stat(called)
	resolvedFile, _ := os.Stat(resolved)
	if !os.SameFile(calledFile, resolvedFile) {
		return resolved, nil
	}
	return filepath.Abs(called)
}
