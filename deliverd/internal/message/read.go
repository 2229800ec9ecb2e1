package message

import (
	"context"
	"math"

	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const defaultPage = 10

// ListMessages gives one page of a timeline.
func (s Service) ListMessages(ctx context.Context, request *pb.ListMessagesRequest) (*pb.ListMessagesResponse, error) {
	botID := request.GetBotId()
	if _, err := s.Bots.Get(ctx, botID); err != nil {
		return nil, err
	}
	after, err := s.sequenceOf(ctx, botID, request.GetAfter(), 0)
	if err != nil {
		return nil, err
	}
	page := new(pb.ListMessagesResponse)
	if after > 0 || request.GetFromStart() {
		page.Items, page.HasNewer, err = timeline.After(ctx, s.Log, botID, after, timeline.MaxPage)
		return page, err
	}

	limit, before := defaultPage, int64(math.MaxInt64)
	if request.Limit != nil {
		limit = min(max(int(request.GetLimit()), 1), timeline.MaxPage)
	}
	if request.GetAfter() == "" {
		if before, err = s.sequenceOf(ctx, botID, request.GetBefore(), before); err != nil {
			return nil, err
		}
	}
	page.Items, page.HasMore, err = timeline.Before(ctx, s.Log, botID, before, limit)
	return page, err
}

// sequenceOf gives the place of an item, or otherwise for an id that is empty or unknown.
func (s Service) sequenceOf(ctx context.Context, botID, itemID string, otherwise int64) (int64, error) {
	item, err := timeline.Get(ctx, s.Log, botID, itemID)
	if fault.Is(err, timeline.CodeNotFound) {
		return otherwise, nil
	}
	return item.GetSequence(), err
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
	return &pb.ListQueueResponse{Items: items}, err
}
