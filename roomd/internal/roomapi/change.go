package roomapi

import (
	"cmp"
	"context"
	"slices"

	"bellteam/internal/rpc"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/room"
)

// CreateRoom makes a room. A bot that makes one represents it.
func (s Service) CreateRoom(ctx context.Context, request *pb.CreateRoomRequest) (*pb.CreateRoomResponse, error) {
	profile := cmp.Or(request.GetProfile(), new(pb.RoomProfile))
	if caller := rpc.PrincipalOf(ctx); caller.IsBot() {
		profile.RepresentativeId = caller.BotID
		if !slices.Contains(profile.GetMemberIds(), caller.BotID) {
			profile.MemberIds = slices.Insert(profile.MemberIds, 0, caller.BotID)
		}
	}
	created, err := s.withAvatar(s.Rooms.Create(ctx, "room-"+rpc.DeriveID("room", rpc.RequestID(ctx))[:8], profile))
	return &pb.CreateRoomResponse{Room: created}, err
}

// UpdateRoom changes the fields that the mask names.
func (s Service) UpdateRoom(ctx context.Context, request *pb.UpdateRoomRequest) (*pb.UpdateRoomResponse, error) {
	if _, err := s.GetRoom(ctx, &pb.GetRoomRequest{RoomId: request.GetRoomId(), OmitAvatar: true, AsRepresentative: true}); err != nil {
		return nil, err
	}
	mask := request.GetUpdateMask()
	updated, err := s.edit(ctx, request.GetRoomId(), func(profile *pb.RoomProfile) {
		wire.Apply(profile, request.GetProfile(), mask)
		if !slices.Contains(mask.GetPaths(), "representative_id") && !slices.Contains(profile.GetMemberIds(), profile.GetRepresentativeId()) {
			profile.RepresentativeId = ""
		}
	})
	return &pb.UpdateRoomResponse{Room: updated}, err
}

// InviteToRoom adds a bot, unless it is in the room already.
func (s Service) InviteToRoom(ctx context.Context, request *pb.InviteToRoomRequest) (*pb.InviteToRoomResponse, error) {
	if _, err := s.Rooms.Directory.Bot(ctx, request.GetBotId()); err != nil {
		return nil, err
	}
	updated, err := s.edit(ctx, request.GetRoomId(), func(profile *pb.RoomProfile) {
		if !slices.Contains(profile.GetMemberIds(), request.GetBotId()) {
			profile.MemberIds = append(profile.MemberIds, request.GetBotId())
		}
	})
	return &pb.InviteToRoomResponse{Room: updated}, err
}

// LeaveRoom takes a bot out, if it is in the room.
func (s Service) LeaveRoom(ctx context.Context, request *pb.LeaveRoomRequest) (*pb.LeaveRoomResponse, error) {
	found, err := s.Rooms.Get(ctx, request.GetRoomId())
	if err == nil && !found.HasBot(request.GetBotId()) {
		// A name or a mistyped id must not pass for a bot that has left.
		_, err = s.Rooms.Directory.Bot(ctx, request.GetBotId())
	}
	if err != nil {
		return nil, err
	}
	updated, err := s.edit(ctx, found.ID, func(profile *pb.RoomProfile) { room.RemoveMembers(profile, request.GetBotId()) })
	return &pb.LeaveRoomResponse{Room: updated}, err
}

// DeleteRoom moves a room to the trash.
func (s Service) DeleteRoom(ctx context.Context, request *pb.DeleteRoomRequest) (*pb.DeleteRoomResponse, error) {
	if err := s.Rooms.Delete(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	s.Outbox.Withdraw(ctx, request.GetRoomId(), nil)
	return &pb.DeleteRoomResponse{Removed: request.GetRoomId()}, nil
}

// RestoreRoom takes a room out of the trash.
func (s Service) RestoreRoom(ctx context.Context, request *pb.RestoreRoomRequest) (*pb.RestoreRoomResponse, error) {
	restored, err := s.withAvatar(s.Rooms.Restore(ctx, request.GetRoomId()))
	return &pb.RestoreRoomResponse{Room: restored}, err
}

func (s Service) edit(ctx context.Context, id string, change func(*pb.RoomProfile)) (*pb.Room, error) {
	edited, err := s.Rooms.EditUnlessArchived(ctx, id, change)
	if err == nil {
		s.Outbox.Withdraw(ctx, id, edited.Profile.GetMemberIds())
	}
	return s.withAvatar(edited, err)
}
