package message

import (
	"context"

	"bellteam/deliverd/internal/grant"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/rpc"
	"bellteam/internal/timeline/paging"
	pb "bellteam/proto/bellteam/v1"
)

// ListMessages gives one page of a timeline.
func (s Service) ListMessages(ctx context.Context, request *pb.ListMessagesRequest) (*pb.ListMessagesResponse, error) {
	botID := request.GetBotId()
	if _, err := s.Bots.Get(ctx, botID); err != nil {
		return nil, err
	}
	if err := grant.CheckChat(ctx, s.Log, botID); err != nil {
		return nil, err
	}
	return timeline.Of(s.Log, botID).Page(ctx, paging.Request{
		Limit:     request.Limit,
		Before:    request.GetBefore(),
		After:     request.GetAfter(),
		Around:    request.GetAround(),
		FromStart: request.GetFromStart(),
	})
}

// GetMessage gives one item of a timeline.
func (s Service) GetMessage(ctx context.Context, request *pb.GetMessageRequest) (*pb.GetMessageResponse, error) {
	if _, err := s.Bots.Get(ctx, request.GetBotId()); err != nil {
		return nil, err
	}
	item, err := timeline.Get(ctx, s.Log, request.GetBotId(), request.GetMessageId())
	return &pb.GetMessageResponse{Item: item}, err
}

// ListQueue gives the deliveries that have not ended.
func (s Service) ListQueue(ctx context.Context, request *pb.ListQueueRequest) (*pb.ListQueueResponse, error) {
	if request.GetBotId() != "" {
		if _, err := s.Bots.Get(ctx, request.GetBotId()); err != nil {
			return nil, err
		}
	}
	items, err := s.Dispatcher.Queue(ctx, request.GetBotId())
	for _, item := range items {
		// A bot sees that a colleague is busy, but not with what.
		if item.GetFrom() != rpc.PrincipalOf(ctx).BotID && grant.CheckChat(ctx, s.Log, item.GetBotId()) != nil {
			item.Message = ""
		}
	}
	return &pb.ListQueueResponse{Items: items}, err
}
