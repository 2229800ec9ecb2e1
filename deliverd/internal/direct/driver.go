// Package direct is the built-in driver. It has a seat started for each CLI, and calls it over gRPC.
package direct

import (
	"context"

	"google.golang.org/grpc"

	"bellteam/deliverd/internal/checkup"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/runner"
	"bellteam/internal/runner/proctree"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// A Placement is where seats run. It knows a seat by its launch's id alone, so that a later deliverd finds it too.
type Placement interface {
	// Start makes a seat that serves SeatService and holds no CLI yet. A call made after it waits until the seat serves.
	Start(ctx context.Context, launch *pb.Launch) error
	// Dial connects to a seat. The calls to one that is gone are cut off, and are not sent again.
	Dial(launchID string) *grpc.ClientConn
	// Destroy ends a seat with all that it has started, without its help. It may be repeated.
	Destroy(launchID string)
	// Log says where the owner can read what seats have printed.
	Log() string
}

// Driver implements driver.Driver.
type Driver struct {
	root      layout.Root
	placement Placement
}

var _ driver.Driver = (*Driver)(nil)

// New is for a process that the supervisor has started. It clears away what dead seats and logins have left.
func New(root layout.Root) (*Driver, error) {
	keepers, err := runner.NewKeepers(root)
	if err != nil {
		return nil, err
	}
	return newDriver(keepers)
}

func newDriver(keepers runner.Keepers) (*Driver, error) {
	here := local{keepers}
	d := &Driver{root: keepers.Root, placement: here}
	proctree.EndMarked(d.loginMark())
	return d, here.sweep()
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
	if err := d.placement.Start(ctx, launch); err != nil {
		return nil, false, fault.Unavailable(driver.CodeExited, "The bot's seat would not start: %v.", err)
	}
	s := d.connect(launch.GetId())
	started, err := s.client.Start(ctx, &pb.StartRequest{Launch: launch})
	if err != nil {
		_ = s.Close(context.WithoutCancel(ctx))
		s.Release()
		if rpc.IsCutOff(err) {
			err = fault.Upstream(driver.CodeExited, "The bot's seat ended as it started. %s may say why.", d.placement.Log())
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
