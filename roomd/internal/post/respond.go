package post

import (
	"context"
	"slices"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/timeline/paging"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/timeline"
)

func (s Service) RespondToPost(ctx context.Context, request *pb.RespondToPostRequest) (*pb.RespondToPostResponse, error) {
	botID := rpc.PrincipalOf(ctx).BotID
	question, err := s.questionFor(ctx, request.GetMessageId())
	if err != nil {
		return nil, err
	}
	roomID := timeline.RoomOf(question)
	if _, err := s.Rooms.Enter(ctx, roomID); err != nil {
		return nil, err
	}
	if err := checkResponse(request, question.GetPost().GetRouting(), botID); err != nil {
		return nil, err
	}
	if request.GetAction() == "silent" {
		return &pb.RespondToPostResponse{Delivery: pb.PostOutcome_POST_OUTCOME_SUPPRESSED}, nil
	}
	// The id follows from the question and the bot, so there can be only one reply.
	id := rpc.DeriveID("reply", question.GetId(), botID)
	if timeline.DeliveryTo(question, botID).GetReplyId() != "" {
		return &pb.RespondToPostResponse{Id: id, Delivery: pb.PostOutcome_POST_OUTCOME_ALREADY_POSTED}, nil
	}
	reply := &pb.SendPostRequest{
		RoomId: roomID, Message: request.GetMessage(), Targets: request.GetTargets(),
		ImagePath: request.GetImage(), FilePath: request.GetFile(),
	}
	if err := s.store(ctx, id, reply, question); err != nil {
		return nil, err
	}
	receipt, err := s.Outbox.Send(ctx, roomID, id)
	return &pb.RespondToPostResponse{
		Id: id, Delivery: receipt.GetDelivery(), FailedTargets: receipt.GetFailedTargets(), RoutingError: receipt.GetRoutingError(),
	}, err
}

// questionFor gives the post with this id, or without one, the post that the caller is at work on.
func (s Service) questionFor(ctx context.Context, id string) (post *pb.Item, err error) {
	caller := rpc.PrincipalOf(ctx)
	if id = strings.TrimSpace(id); id == "" {
		if id, err = s.currentPostID(ctx, caller.SeatID); err != nil {
			return nil, err
		}
	}
	post, err = timeline.GetPost(ctx, s.Log, id)
	if fault.Is(err, paging.CodeNotFound) || (err == nil && timeline.DeliveryTo(post, caller.BotID) == nil) {
		return nil, fault.Conflict("ROOM_RESPONSE_CONTEXT_MISSING",
			"There is no post to respond to. Give the message_id of one that you were sent, or use sendroommessage.")
	}
	return post, err
}

// currentPostID asks deliverd, since the end of a turn reaches roomd only a moment later.
func (s Service) currentPostID(ctx context.Context, seatID string) (string, error) {
	work, err := s.Deliveries.GetSeatWork(ctx, &pb.GetSeatWorkRequest{SeatId: seatID})
	var ids []string
	for _, delivery := range work.GetDeliveries() {
		if delivery.GetRoomId() != "" && !slices.Contains(ids, delivery.GetMessageId()) {
			ids = append(ids, delivery.GetMessageId())
		}
	}
	switch len(ids) {
	case 0:
		return "", err
	case 1:
		return ids[0], nil
	default:
		return "", fault.Conflict("ROOM_RESPONSE_CONTEXT_AMBIGUOUS",
			"You are at work on several posts. Give messageId, one of: %s.", strings.Join(ids, ", "))
	}
}

func checkResponse(request *pb.RespondToPostRequest, routing *pb.Routing, botID string) error {
	silent, isResponder := request.GetAction() == "silent", slices.Contains(routing.GetResponders(), botID)
	hasContent := strings.TrimSpace(request.GetMessage()) != "" || request.GetImage() != "" || request.GetFile() != ""
	switch {
	case routing.GetStatus() != pb.RoutingStatus_ROUTING_STATUS_READY:
		return fault.Conflict("ROOM_ROUTING_NOT_READY",
			"Nobody has been chosen to answer this post. Leave it; you will be told if you are.")
	case silent && (hasContent || len(request.GetTargets()) > 0):
		return fault.Invalid("ROOM_SILENT_ARGUMENT_INVALID", "silent takes no message, image, file or targets.")
	case silent && isResponder:
		return fault.Conflict("ROOM_REPLY_EXPECTED", "You were chosen to answer this post. Use action reply.")
	case silent:
		return nil
	case request.GetAction() != "reply":
		return fault.Invalid("ROOM_REPLY_ACTION_INVALID", "action must be reply or silent.")
	case !isResponder:
		return fault.Conflict("ROOM_REPLY_NOT_ASSIGNED", "You were not chosen to answer this post. Post nothing.")
	case !hasContent:
		return fault.Invalid("ROOM_REPLY_MESSAGE_REQUIRED", "A reply needs a message, an image or a file.")
	}
	return nil
}

// markReplied shows on a post that a responder has replied to it.
func markReplied(ctx context.Context, tx *changelog.Tx, reply *pb.Item) error {
	question, err := timeline.GetPost(ctx, tx, reply.GetPost().GetResponseTo())
	if err != nil {
		return err
	}
	member := timeline.DeliveryTo(question, reply.GetSender().GetId())
	member.ReplyId, member.NoReply = reply.GetId(), false
	return timeline.SaveDeliveries(ctx, tx, question, member)
}
