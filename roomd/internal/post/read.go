package post

import (
	"context"

	"bellteam/internal/timeline/paging"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/timeline"
)

func (s Service) ListPosts(ctx context.Context, request *pb.ListPostsRequest) (*pb.ListPostsResponse, error) {
	if _, err := s.Rooms.Enter(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	page, err := timeline.Of(s.Log, request.GetRoomId()).Page(ctx, paging.Request{
		Limit: request.Limit, Before: request.GetBefore(), After: request.GetAfter(),
		Around: request.GetAround(), FromStart: request.GetFromStart(),
	})
	return &pb.ListPostsResponse{Page: page}, err
}

func (s Service) GetPost(ctx context.Context, request *pb.GetPostRequest) (*pb.GetPostResponse, error) {
	if _, err := s.Rooms.Enter(ctx, request.GetRoomId()); err != nil {
		return nil, err
	}
	post, err := timeline.Of(s.Log, request.GetRoomId()).Get(ctx, request.GetMessageId())
	return &pb.GetPostResponse{Item: post}, err
}
