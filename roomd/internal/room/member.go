package room

import (
	"context"
	"slices"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/resident"
)

// Hear follows deliverd's log, and takes each deleted bot out of its rooms.
func (s *Store) Hear(ctx context.Context, seen *pb.WatchResponse) error {
	if seen.GetStart() == nil && seen.GetChange().GetChanged().GetKind() != pb.ChangeKind_CHANGE_KIND_TRASH {
		return nil
	}
	return s.dropDeletedBots(ctx)
}

// dropDeletedBots goes by the trash, and not by who cannot be found: a bot.json is also missing for a
// moment while some editors save it.
func (s *Store) dropDeletedBots(ctx context.Context) error {
	deleted, err := s.Residents.Deleted(ctx)
	if err != nil || len(deleted) == 0 {
		return err
	}
	rooms, err := s.List(ctx)
	for _, room := range rooms {
		if !slices.ContainsFunc(deleted, func(id string) bool { return HasMember(room, id) }) {
			continue
		}
		_, err := s.Edit(ctx, room.GetId(), func(profile *pb.RoomProfile) { RemoveMembers(profile, deleted...) })
		if err != nil && !IsUnusable(err) {
			return err
		}
	}
	return err
}

// Dismiss takes a bot out of a room.
func (s *Store) Dismiss(ctx context.Context, id, botID string) error {
	_, err := s.Edit(ctx, id, func(profile *pb.RoomProfile) { RemoveMembers(profile, botID) })
	return err
}

// Snapshot gives a room and the people in it as they are now. A member that is no bot, as after a
// slip in room.json, stays in, so that each post shows its failure.
func (s *Store) Snapshot(ctx context.Context, id string) (*pb.Room, *pb.RoomSnapshot, error) {
	room, members, anyMissing, err := s.withMembers(ctx, id)
	if anyMissing {
		// Hear may not have got to a bot that was deleted a moment ago.
		if err = s.dropDeletedBots(ctx); err == nil {
			room, members, _, err = s.withMembers(ctx, id)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	profile := room.GetProfile()
	snapshot := &pb.RoomSnapshot{Id: id, Name: profile.GetName(), Purpose: profile.GetPurpose(), Listeners: profile.GetListeners(), Members: members}
	if i := slices.Index(profile.GetMemberIds(), profile.GetRepresentativeId()); i >= 0 {
		snapshot.Representative = members[i]
	}
	snapshot.Owner, err = s.Residents.Owner(ctx)
	return room, snapshot, err
}

func (s *Store) withMembers(ctx context.Context, id string) (room *pb.Room, members []*pb.Identity, anyMissing bool, err error) {
	room, err = s.Get(ctx, id)
	for _, botID := range room.GetProfile().GetMemberIds() {
		member, err := s.Residents.Bot(ctx, botID)
		if err != nil && !fault.Is(err, resident.CodeBotNotFound) {
			return nil, nil, false, err
		}
		members, anyMissing = append(members, member), anyMissing || err != nil
	}
	return room, members, anyMissing, err
}
