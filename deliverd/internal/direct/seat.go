package direct

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// acknowledgeDelay keeps acknowledgements out of a turn's way, and gathers many into one.
	acknowledgeDelay = time.Second
	// closePatience is longer than a seat takes to kill what ignores it.
	closePatience = 10 * time.Second
	// interruptPatience is longer than a seat takes to end a CLI that will not stop.
	interruptPatience = 30 * time.Second
)

var (
	errClosed    = fault.Conflict(driver.CodeSeatClosed, "The bot's seat has ended. It starts again with the next message.")
	errUncertain = fault.Upstream(driver.CodeUncertain,
		"The bot's seat ended as it was given this message, so the bot may not have read it. Send it again if need be.")
)

// A remoteSeat is deliverd's connection to a seat, wherever that is placed.
type remoteSeat struct {
	placement Placement
	launchID  string
	pid       int
	conn      *grpc.ClientConn
	client    pb.SeatServiceClient

	saved atomic.Int64 // the sequence of the last event saved
	owed  atomic.Bool  // an acknowledgement is on its timer
}

func (d *Driver) connect(launchID string) *remoteSeat {
	conn := d.placement.Dial(launchID)
	return &remoteSeat{placement: d.placement, launchID: launchID, conn: conn, client: pb.NewSeatServiceClient(conn)}
}

func (s *remoteSeat) PID() int { return s.pid }

func (s *remoteSeat) Send(ctx context.Context, input *pb.Input) (bool, error) {
	// gRPC names the peer only once the call has gone out on a connection.
	var reached peer.Peer
	sent, err := s.client.Send(ctx, &pb.SendRequest{Input: input}, grpc.Peer(&reached))
	switch {
	case s.destroyIfLate(err):
	case !rpc.IsCutOff(err):
		return sent.GetSteered(), err
	case reached.Addr == nil:
		return false, errClosed
	}
	return false, errUncertain
}

func (s *remoteSeat) Confirm(ctx context.Context, input *pb.Input) (bool, error) {
	sent, err := s.client.Send(ctx, &pb.SendRequest{Input: input})
	if s.destroyIfLate(err) || rpc.IsCutOff(err) {
		return false, errUncertain
	}
	return sent.GetSteered(), err
}

func (s *remoteSeat) Follow(ctx context.Context, after int64, save func(*pb.SeatEvent) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := s.client.Follow(ctx, &pb.FollowRequest{After: after})
	for err == nil {
		var next *pb.FollowResponse
		if next, err = stream.Recv(); err != nil {
			break
		}
		event := next.GetEvent()
		if err := save(event); err != nil {
			return err
		}
		if event.GetExited() != nil {
			// The seat waits for this one before it ends.
			s.acknowledge(ctx, event.GetSequence())
			return nil
		}
		if event.GetSequence() > 0 {
			s.acknowledgeLater(ctx, event.GetSequence())
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return s.orGone(err)
}

func (s *remoteSeat) acknowledgeLater(ctx context.Context, sequence int64) {
	s.saved.Store(sequence)
	if s.owed.CompareAndSwap(false, true) {
		time.AfterFunc(acknowledgeDelay, func() {
			s.owed.Store(false)
			s.acknowledge(ctx, s.saved.Load())
		})
	}
}

// acknowledge may fail: the seat then only keeps the events a little longer.
func (s *remoteSeat) acknowledge(ctx context.Context, sequence int64) {
	_, _ = s.client.Acknowledge(ctx, &pb.AcknowledgeRequest{Sequence: sequence})
}

func (s *remoteSeat) Decide(ctx context.Context, permissionID string, allow bool) error {
	_, err := s.client.Decide(ctx, &pb.DecideRequest{PermissionId: permissionID, Allow: allow})
	return orClosed(err)
}

func (s *remoteSeat) Deny(ctx context.Context, permissionID, reason string) error {
	_, err := s.client.Decide(ctx, &pb.DecideRequest{PermissionId: permissionID, Reason: reason})
	return orClosed(err)
}

func (s *remoteSeat) Answer(ctx context.Context, questionID, answer string) error {
	_, err := s.client.Decide(ctx, &pb.DecideRequest{PermissionId: questionID, Answer: answer})
	return orClosed(err)
}

func (s *remoteSeat) Configure(ctx context.Context, model, effort string) error {
	_, err := s.client.Configure(ctx, &pb.ConfigureRequest{Model: model, Effort: effort})
	return orClosed(err)
}

func (s *remoteSeat) Interrupt(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, interruptPatience)
	defer cancel()
	_, err := s.client.Interrupt(ctx, &pb.InterruptRequest{})
	if s.destroyIfLate(err) {
		return nil
	}
	return orClosed(err)
}

func (s *remoteSeat) Screen(ctx context.Context) (string, error) {
	shown, err := s.client.Screen(ctx, &pb.ScreenRequest{})
	return shown.GetScreen(), orClosed(err)
}

func (s *remoteSeat) Busy(ctx context.Context) (bool, error) {
	checked, err := s.client.CheckBusy(ctx, &pb.CheckBusyRequest{})
	return checked.GetBusy(), orClosed(err)
}

func (s *remoteSeat) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, closePatience)
	defer cancel()
	if _, err := s.client.Close(ctx, &pb.CloseRequest{}); err != nil {
		s.placement.Destroy(s.launchID)
	}
	return nil
}

func (s *remoteSeat) Release() { _ = s.conn.Close() }

// destroyIfLate ends a seat that has let a call's time run out. It would hold up every later call too,
// and if it woke, it would run a message that the owner has been told to send again.
func (s *remoteSeat) destroyIfLate(err error) bool {
	late := status.Code(err) == codes.DeadlineExceeded
	if late {
		s.placement.Destroy(s.launchID)
	}
	return late
}

// orGone destroys a seat that no longer answers, or never held a CLI.
func (s *remoteSeat) orGone(err error) error {
	released := s.conn.GetState() == connectivity.Shutdown
	if released || !rpc.IsCutOff(err) && !fault.Is(err, driver.CodeSeatClosed) {
		return err
	}
	s.placement.Destroy(s.launchID)
	return driver.ErrGone
}

func orClosed(err error) error {
	if rpc.IsCutOff(err) {
		return errClosed
	}
	return err
}
