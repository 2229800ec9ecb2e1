package post

import (
	"context"
	"slices"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/timeline"
)

const codeTargetInvalid = "ROOM_TARGET_INVALID"

func (s Service) PickResponders(ctx context.Context, request *pb.PickRespondersRequest) (*pb.PickRespondersResponse, error) {
	current, snapshot, err := s.Rooms.Snapshot(ctx, request.GetRoomId())
	if err == nil {
		err = current.RequireUnarchived()
	}
	if err != nil {
		return nil, err
	}
	post, err := timeline.Of(s.Log, snapshot.GetId()).Get(ctx, request.GetMessageId())
	if err != nil {
		return nil, err
	}
	members, err := s.resolve(ctx, snapshot, request.GetTargets())
	if err != nil {
		return nil, err
	}
	if len(members) == 0 {
		return nil, fault.Invalid(codeTargetInvalid, "targets must name at least one member.")
	}
	if err := s.Outbox.Pick(ctx, post.GetId(), members); err != nil {
		return nil, err
	}
	receipt, err := s.Outbox.Send(ctx, snapshot.GetId(), post.GetId())
	return &pb.PickRespondersResponse{Receipt: receipt}, err
}

// resolve gives the members that references name, each once.
func (s Service) resolve(ctx context.Context, room *pb.RoomSnapshot, references []string) (members []*pb.Identity, err error) {
	for _, reference := range references {
		member := timeline.BotIn(room, reference)
		if member == nil && rpc.PrincipalOf(ctx).IsBot() {
			if member, err = s.byName(ctx, room, strings.TrimSpace(reference)); err != nil {
				return nil, err
			}
		}
		if member == nil {
			return nil, fault.Invalid(codeTargetInvalid, "%.100q is not a member of this room. Nothing was sent.", reference)
		}
		if !slices.Contains(members, member) {
			members = append(members, member)
		}
	}
	return members, nil
}

// byName looks in the room first, so that a namesake outside it causes no doubt.
func (s Service) byName(ctx context.Context, room *pb.RoomSnapshot, name string) (*pb.Identity, error) {
	namesakes := slices.DeleteFunc(slices.Clone(room.GetMembers()), func(member *pb.Identity) bool { return member.GetName() != name })
	if len(namesakes) == 1 {
		return namesakes[0], nil
	}
	found, err := s.Rooms.Directory.Find(ctx, name)
	return timeline.BotIn(room, found.GetId()), err
}
