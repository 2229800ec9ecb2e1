// Package direct is the built-in driver. It starts a seat process for each CLI, and calls it over gRPC.
package direct

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"bellteam/deliverd/internal/checkup"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/deliverd/internal/seat"
	"bellteam/internal/daemon"
	"bellteam/internal/daemon/logs"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/runner"
	"bellteam/internal/runner/proctree"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// logName is the log that all seats append to. They write it themselves, as they outlive deliverd.
	logName     = logs.Seats
	maxLogBytes = 1 << 20
)

// Driver implements driver.Driver.
type Driver struct {
	root layout.Root
	// program is a path and not /proc/self/exe, so that new seats run a binary that has been replaced.
	program  string
	lifeline *os.File
}

var _ driver.Driver = (*Driver)(nil)

// New is for a process that has inherited the supervisor's lifeline. It clears away what dead seats have left.
func New(root layout.Root) (*Driver, error) {
	lifeline, err := daemon.Inherited(daemon.FileLifeline)
	if err != nil {
		return nil, err
	}
	return newDriver(root, lifeline)
}

func newDriver(root layout.Root, lifeline *os.File) (*Driver, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find the program for seats: %w", err)
	}
	d := &Driver{root: root, program: program, lifeline: lifeline}
	return d, d.sweep()
}

// Name implements driver.Driver.
func (*Driver) Name() string { return "direct" }

// Resumes implements driver.Driver.
func (*Driver) Resumes() bool { return true }

// Launch implements driver.Driver.
func (d *Driver) Launch(ctx context.Context, launch *pb.Launch) (driver.Seat, bool, error) {
	if _, err := catalog.For(launch); err != nil {
		return nil, false, err
	}
	if err := d.spawn(launch.GetId()); err != nil {
		return nil, false, fault.Unavailable(driver.CodeExited, "The bot's seat would not start: %v.", err)
	}
	s := d.connect(launch.GetId())
	started, err := s.client.Start(ctx, &pb.StartRequest{Launch: launch})
	if err != nil {
		_ = s.Close(context.WithoutCancel(ctx))
		s.Release()
		if rpc.IsCutOff(err) {
			err = fault.Upstream(driver.CodeExited, "The bot's seat ended as it started. %s may say why.", d.root.Log(logName))
		}
		return nil, false, err
	}
	s.pid = int(started.GetPid())
	return s, started.GetResumed(), nil
}

// Adopt implements driver.Driver.
func (d *Driver) Adopt(ctx context.Context, _, launchID string) (driver.Seat, error) {
	s := d.connect(launchID)
	adopted, err := s.client.Adopt(ctx, &pb.AdoptRequest{})
	if err != nil {
		defer s.Release()
		return nil, s.orGone(err)
	}
	s.pid = int(adopted.GetPid())
	return s, nil
}

// Models implements driver.ModelLister. It needs no seat.
func (*Driver) Models(ctx context.Context, launch *pb.Launch) (*pb.ModelList, error) {
	return checkup.Models(ctx, launch)
}

// spawn makes the socket first, so that the first call waits in its queue until the seat serves.
func (d *Driver) spawn(launchID string) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: d.socket(launchID), Net: "unix"})
	if err != nil {
		return err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer socket.Close()

	keepers := runner.Keepers{Root: d.root, Program: d.program, Lifeline: d.lifeline}
	cmd := keepers.Command(launchID, daemon.FileGRPC, socket, "seat", "--root", string(d.root))
	// A log that cannot be written is no reason to leave a message unanswered.
	if log, err := d.openLog(); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	go func() { _ = cmd.Wait() }() // Follow tells how it ended.
	return nil
}

func (d *Driver) openLog() (*os.File, error) {
	path := d.root.Log(logName)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(path, path+".1")
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

func (d *Driver) socket(launchID string) string { return d.root.Socket(seat.SocketPrefix + launchID) }

// sweep buries the seats whose sockets nobody listens on, and the logins that nobody relays.
func (d *Driver) sweep() error {
	proctree.EndMarked(d.loginMark())
	entries, err := os.ReadDir(d.root.RunLink())
	if err != nil {
		return fmt.Errorf("look for seats: %w", err)
	}
	for _, entry := range entries {
		name, isSeat := strings.CutPrefix(entry.Name(), seat.SocketPrefix)
		if !isSeat {
			continue
		}
		launchID := strings.TrimSuffix(name, filepath.Ext(name))
		if conn, err := net.Dial("unix", d.socket(launchID)); err == nil {
			_ = conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			d.bury(launchID)
		}
	}
	return nil
}

// bury does for a killed or hanging seat what it would have done itself.
func (d *Driver) bury(launchID string) {
	proctree.EndLaunch(d.root, launchID)
	_ = os.Remove(d.socket(launchID))
}
