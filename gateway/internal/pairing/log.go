package pairing

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"

	"bellteam/internal/credential"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

const retryEvery = 5 * time.Second

var rights = map[credential.Kind]pb.Right{credential.Device: pb.Right_RIGHT_DEVICE, credential.Token: pb.Right_RIGHT_TOKEN}

// note saves a change of access along with the change itself. It waits there for deliverd, which may be down.
func note(ctx context.Context, state *credential.State, right pb.Right, granted bool, subject string) {
	state.Unlogged = append(state.Unlogged, credential.Change{
		ID:      uuid.NewString(),
		Right:   int32(right),
		Granted: granted,
		Subject: subject,
		Device:  rpc.PrincipalOf(ctx).Device,
	})
}

// KeepLog passes the changes on to deliverd's log of changes to access, in order, until ctx ends.
func (s *Service) KeepLog(ctx context.Context, log pb.AccessLogServiceClient) error {
	for {
		changed := s.changed.Next()
		var retry <-chan time.Time
		if err := s.passOn(ctx, log); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "log a change of access", "error", err)
			retry = time.After(retryEvery)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-retry:
		}
	}
}

func (s *Service) passOn(ctx context.Context, log pb.AccessLogServiceClient) error {
	state, err := s.Policy.Credentials.Read()
	if err != nil {
		return err
	}
	for _, change := range state.Unlogged {
		// The request's id is the same at each attempt, so deliverd takes the change once.
		_, err := log.RecordAccessChange(rpc.SubRequest(ctx, change.ID), &pb.RecordAccessChangeRequest{Change: &pb.AccessChange{
			Right:   pb.Right(change.Right),
			Granted: change.Granted,
			Subject: change.Subject,
			Device:  change.Device,
		}})
		if err != nil {
			return err
		}
		err = s.Policy.Credentials.Update(func(state *credential.State) error {
			state.Unlogged = slices.DeleteFunc(state.Unlogged, func(other credential.Change) bool { return other.ID == change.ID })
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
