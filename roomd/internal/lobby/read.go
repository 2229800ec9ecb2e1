// Package lobby serves RoomService: the rooms as stored, joined with what goes on in them.
package lobby

import (
	"context"

	"bellteam/internal/content/attachment"
	"bellteam/internal/content/picture"
	"bellteam/internal/content/text"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/fanout"
	"bellteam/roomd/internal/room"
)

// maxRecentText is how much of the newest post a list shows.
const maxRecentText = 1000

// Service serves RoomService.
type Service struct {
	pb.UnimplementedRoomServiceServer
	Log    *changelog.Log
	Rooms  *room.Store
	Outbox *fanout.Outbox
}

// ListRooms gives the room list.
func (s Service) ListRooms(ctx context.Context, _ *pb.ListRoomsRequest) (*pb.ListRoomsResponse, error) {
	rooms, err := s.Rooms.List(ctx)
	if err != nil {
		return nil, err
	}
	response := new(pb.ListRoomsResponse)
	for _, listed := range rooms {
		if room.RequireMember(ctx, listed) != nil {
			continue
		}
		summary, err := s.summarize(ctx, listed)
		if err != nil {
			return nil, err
		}
		response.Rooms = append(response.Rooms, summary)
	}
	return response, nil
}

func (s Service) summarize(ctx context.Context, r *pb.Room) (summary *pb.RoomSummary, err error) {
	summary = &pb.RoomSummary{Room: r}
	if summary.LastIncomingId, err = event.LastForOwner(ctx, s.Log, r.GetId()); err != nil {
		return nil, err
	}
	if summary.WorkingIds, err = fanout.Working(ctx, s.Log, r.GetId()); err != nil {
		return nil, err
	}
	cards, err := event.OpenCards(ctx, s.Log, r.GetId())
	if err != nil {
		return nil, err
	}
	summary.OpenCards = int32(len(cards))
	newest, err := event.Timeline(s.Log, r.GetId()).Latest(ctx, 1)
	for _, post := range newest {
		post.Message, summary.Recent = text.Cut(attachment.Caption(post), maxRecentText), post
	}
	return summary, err
}

// GetRoom gives one room, to a caller who may see it.
func (s Service) GetRoom(ctx context.Context, request *pb.GetRoomRequest) (*pb.GetRoomResponse, error) {
	require := room.RequireMember
	if request.GetAsRepresentative() {
		require = room.RequireRepresentative
	}
	found, err := s.Rooms.Get(ctx, request.GetRoomId())
	if err == nil {
		err = require(ctx, found)
	}
	if err == nil && !request.GetOmitAvatar() {
		err = s.Rooms.AddAvatar(found)
	}
	return &pb.GetRoomResponse{Room: found}, err
}

// GetRoomAvatar gives the avatar's picture.
func (s Service) GetRoomAvatar(ctx context.Context, request *pb.GetRoomAvatarRequest) (*pb.GetRoomAvatarResponse, error) {
	found, err := s.GetRoom(ctx, &pb.GetRoomRequest{RoomId: request.GetRoomId()})
	if err != nil {
		return nil, err
	}
	avatar, err := picture.Avatar(found.GetRoom().GetProfile().GetAvatar())
	return &pb.GetRoomAvatarResponse{Avatar: avatar}, err
}

// ListDeletedRooms gives the trash.
func (s Service) ListDeletedRooms(ctx context.Context, _ *pb.ListDeletedRoomsRequest) (*pb.ListDeletedRoomsResponse, error) {
	deleted, err := s.Rooms.Deleted(ctx)
	return &pb.ListDeletedRoomsResponse{Rooms: deleted}, err
}
