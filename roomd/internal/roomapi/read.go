// Package roomapi serves RoomService and RoomSeatService: the rooms as the owner and the bots see them.
package roomapi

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
	"bellteam/roomd/internal/timeline"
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
	rooms, err := s.Rooms.ListJoined(ctx)
	if err != nil {
		return nil, err
	}
	response := new(pb.ListRoomsResponse)
	for _, listed := range rooms {
		summary, err := s.summarize(ctx, listed)
		if err != nil {
			return nil, err
		}
		response.Rooms = append(response.Rooms, summary)
	}
	return response, nil
}

func (s Service) summarize(ctx context.Context, r *room.Room) (summary *pb.RoomSummary, err error) {
	summary = &pb.RoomSummary{Room: show(r)}
	if !r.IsGuests() {
		if summary.LastIncomingId, err = event.LastIncomingID(ctx, s.Log, r.ID); err != nil {
			return nil, err
		}
	}
	if summary.WorkingIds, err = fanout.Working(ctx, s.Log, r.ID); err != nil {
		return nil, err
	}
	cards, err := event.OpenCards(ctx, s.Log, r.ID)
	if err != nil {
		return nil, err
	}
	summary.OpenCards = int32(len(cards))
	newest, err := timeline.Of(s.Log, r.ID).Latest(ctx, 1)
	for _, post := range newest {
		post.Message, summary.Recent = text.Cut(attachment.Caption(post), maxRecentText), post
	}
	return summary, err
}

func show(r *room.Room) *pb.Room {
	return &pb.Room{Id: r.ID, Profile: r.Profile, AvatarVersion: r.AvatarVersion}
}

// withAvatar shows the result of a call on the store.
func (s Service) withAvatar(r *room.Room, err error) (*pb.Room, error) {
	if err != nil {
		return nil, err
	}
	r.Profile.Avatar, err = s.Rooms.Avatar(r)
	return show(r), err
}

// GetRoom gives one room, to a caller who may see it.
func (s Service) GetRoom(ctx context.Context, request *pb.GetRoomRequest) (*pb.GetRoomResponse, error) {
	r, err := s.Rooms.Get(ctx, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	if request.GetAsRepresentative() {
		err = room.RequireRepresentative(ctx, r.Profile)
	} else {
		_, err = s.Rooms.Enter(ctx, s.Log, r.ID)
	}
	shown := show(r)
	if !request.GetOmitAvatar() {
		shown, err = s.withAvatar(r, err)
	}
	return &pb.GetRoomResponse{Room: shown}, err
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
