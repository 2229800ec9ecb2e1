package post

import (
	"context"

	"bellteam/internal/timeline/paging"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/room"
)

// ListPosts gives one page of a room's timeline.
func (s Service) ListPosts(ctx context.Context, request *pb.ListPostsRequest) (*pb.ListPostsResponse, error) {
	if err := s.admit(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	page, err := event.Timeline(s.Log, request.GetRoomId()).Page(ctx, paging.Request{
		Limit: request.Limit, Before: request.GetBefore(), After: request.GetAfter(), Around: request.GetAround(), FromStart: request.GetFromStart(),
	})
	return &pb.ListPostsResponse{Page: page}, err
}

// GetPost gives one post.
func (s Service) GetPost(ctx context.Context, request *pb.GetPostRequest) (*pb.GetPostResponse, error) {
	if err := s.admit(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	post, err := event.Timeline(s.Log, request.GetRoomId()).Get(ctx, request.GetMessageId())
	return &pb.GetPostResponse{Item: post}, err
}

// admit fails unless the room is there and the caller is in it.
func (s Service) admit(ctx context.Context, roomID string) error {
	found, err := s.Rooms.Get(ctx, roomID)
	if err != nil {
		return err
	}
	return room.RequireMember(ctx, found)
}
