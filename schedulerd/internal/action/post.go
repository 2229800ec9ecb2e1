package action

import (
	"context"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	pb "bellteam/proto/bellteam/v1"
)

// post lasts until the responders' turns are over, for the reasons that deliver does.
func (w World) post(ctx context.Context, prompt Prompt) (postID string, err error) {
	room, err := w.Room(ctx, prompt.Holder.ID, false)
	if err != nil {
		return "", err
	}
	posts := pb.NewPostServiceClient(rpc.AsDaemon(w.Roomd))
	sending, done := outlastCallOff(ctx)
	defer done()
	sent, err := posts.SendPost(sending, &pb.SendPostRequest{
		RoomId: room.GetId(), Message: prompt.Text, IdempotencyKey: prompt.ID,
		Schedule: prompt.Source, Forwarded: prompt.Events,
		Targets: slices.DeleteFunc(slices.Clone(prompt.Targets), func(id string) bool {
			return !slices.Contains(room.GetProfile().GetMemberIds(), id)
		}),
	})
	if err != nil {
		return "", err
	}
	ours := &pb.GetPostRequest{RoomId: room.GetId(), MessageId: sent.GetReceipt().GetId()}
	defer w.withdrawIfCalledOff(ctx, ours.GetMessageId())
	concerns := func(change *pb.Change) bool { return change.GetChanged().GetId() == room.GetId() }
	return ours.GetMessageId(), await(ctx, w.Roomd, concerns, func() error {
		found, err := posts.GetPost(ctx, ours)
		if err != nil {
			return err
		}
		prompt.Waits(holdOf(found.GetItem().GetPost()))
		return outcomeOf(found.GetItem().GetPost())
	})
}

// holdOf says why the post waits for one of its responders, or is nil.
func holdOf(post *pb.Post) *pb.Fault {
	for _, member := range post.GetDeliveries() {
		if member.GetDelivery() == pb.DeliveryState_DELIVERY_STATE_QUEUED &&
			slices.Contains(post.GetRouting().GetResponders(), member.GetTarget()) {
			return &pb.Fault{Code: member.GetReason(), Message: member.GetReasonMessage()}
		}
	}
	return nil
}

// outcomeOf goes by the responders alone, so that a member who only listens can neither hold up a
// schedule nor have it switched off.
func outcomeOf(post *pb.Post) (failure error) {
	routing := post.GetRouting()
	if routing.GetError() != "" {
		return fault.Upstream(routing.GetError(), "%s", routing.GetErrorMessage())
	}
	for _, member := range post.GetDeliveries() {
		switch state := member.GetDelivery(); {
		case !slices.Contains(routing.GetResponders(), member.GetTarget()) || state == pb.DeliveryState_DELIVERY_STATE_DELIVERED:
		case state != pb.DeliveryState_DELIVERY_STATE_FAILED:
			return errNotYet
		case failure == nil:
			failure = fault.Upstream(member.GetReason(), "%s", member.GetReasonMessage())
		}
	}
	return failure
}
