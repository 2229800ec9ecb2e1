package service

import (
	"context"
	"os"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// FollowRooms takes a bot that has left a room, or has been deleted, off the targets of the room's
// schedules, until ctx ends.
func (s Service) FollowRooms(ctx context.Context) error {
	changelog.FollowRemote(ctx, s.World.Roomd, nil, func(seen *pb.WatchResponse) error {
		if changed := seen.GetChange().GetChanged(); changed.GetKind() == pb.ChangeKind_CHANGE_KIND_ROOMS {
			return s.tidyTargets(ctx, changed.GetId())
		}
		if seen.GetStart() == nil {
			return nil
		}
		folders, _ := os.ReadDir(s.World.Runner.Root.Path(schedule.Rooms)) // There is none before the first room.
		for _, folder := range folders {
			if err := s.tidyTargets(ctx, folder.Name()); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

// tidyTargets passes over a room that is gone or broken.
func (s Service) tidyTargets(ctx context.Context, roomID string) error {
	_, _, err := s.admit(ctx, &pb.ScheduleHolder{Holder: &pb.ScheduleHolder_RoomId{RoomId: roomID}}, toRead)
	if fault.Is(err, rpc.CodeUnavailable) {
		return err
	}
	return nil
}
