package supervisor

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/daemon/logs"
	"bellteam/internal/fault"
	"bellteam/internal/version"
	pb "bellteam/proto/bellteam/v1"
)

const (
	defaultLogLines = 200
	mostLogLines    = 2000
	// seatsWait keeps a deliverd that hangs from holding up the status that would show it.
	seatsWait = 3 * time.Second
)

type service struct {
	*supervisor
}

// Generation goes up with each release whose daemons cannot run under the supervisor of the release before.
const Generation = 1

func (s service) GetStatus(ctx context.Context, request *pb.GetStatusRequest) (*pb.GetStatusResponse, error) {
	status := &pb.GetStatusResponse{Version: version.String(), Addresses: s.addresses, Generation: Generation}
	if now, err := os.Stat(s.binary); err == nil {
		status.BinaryReplaced = !os.SameFile(now, s.startedFrom)
	}
	for _, k := range s.keepers {
		status.Daemons = append(status.Daemons, k.status())
		if k.name == daemon.Deliverd && k.serving() != nil && !request.GetOmitSeats() {
			status.Seats = s.seats(ctx)
		}
	}
	return status, nil
}

func (s service) seats(ctx context.Context) []*pb.SeatStatus {
	ctx, cancel := context.WithTimeout(ctx, seatsWait)
	defer cancel()
	listed, _ := s.work.ListSeats(ctx, &pb.ListSeatsRequest{}) // None while deliverd is down.
	return listed.GetSeats()
}

func (s service) RestartDaemon(ctx context.Context, request *pb.RestartDaemonRequest) (*pb.RestartDaemonResponse, error) {
	for _, k := range s.keepers {
		if k.name != request.GetName() {
			continue
		}
		if err := s.checkBinary(ctx); err != nil {
			return nil, err
		}
		if err := k.restart(ctx); err != nil {
			return nil, err
		}
		return &pb.RestartDaemonResponse{Daemon: k.status()}, nil
	}
	return nil, fault.NotFound("DAEMON_NOT_FOUND", "There is no daemon named %.40q. The daemons are %s.",
		request.GetName(), strings.Join(daemon.Names, ", "))
}

// checkBinary keeps a half-copied or wrong file from taking the place of a daemon that works.
func (s service) checkBinary(ctx context.Context) error {
	refuse := func(cause string) error {
		return fault.Conflict("BINARY_INVALID",
			"%s does not run (%s), so nothing was restarted. Put a working bellteam there first.", s.binary, cause)
	}
	trial, err := s.reaper.start(exec.Command(s.binary, "version"))
	if err != nil {
		return refuse(err.Error())
	}
	defer context.AfterFunc(ctx, func() { trial.signal(syscall.SIGKILL) })()
	<-trial.exited
	if trial.status.ExitStatus() != 0 {
		return refuse(trial.ending())
	}
	return nil
}

func (s service) ReadLog(_ context.Context, request *pb.ReadLogRequest) (*pb.ReadLogResponse, error) {
	if err := logs.CheckName(request.GetName()); err != nil {
		return nil, err
	}
	count := min(cmp.Or(max(int(request.GetLines()), 0), defaultLogLines), mostLogLines)
	reader := logs.NewReader(s.Root, request.GetName())
	defer reader.Close()
	lines, err := reader.Last(count)
	return &pb.ReadLogResponse{Lines: lines}, err
}
