package fanout

import (
	"context"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/timeline"
)

// Pick asks members to answer a post that has been routed, or whose routing has failed. It leaves
// alone one who has replied or is about to, so two taps cost one turn.
func (o *Outbox) Pick(ctx context.Context, postID string, members []*pb.Identity) error {
	var post *pb.Item
	err := o.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if post, err = timeline.GetPost(ctx, tx, postID); err != nil {
			return err
		}
		if post.GetPost().GetRouting().GetStatus() == pb.RoutingStatus_ROUTING_STATUS_PENDING {
			return fault.Conflict("ROOM_ROUTING_NOT_READY", "The responder is still being chosen. Try again in a moment.")
		}
		var picked []*pb.MemberDelivery
		for _, member := range members {
			if err := pick(ctx, tx, post, member.GetId()); err != nil {
				return err
			}
			picked = append(picked, timeline.DeliveryTo(post, member.GetId()))
		}
		return timeline.SaveRouting(ctx, tx, post, picked...)
	})
	o.wakeMembers(post)
	return err
}

func pick(ctx context.Context, tx *changelog.Tx, post *pb.Item, botID string) error {
	id := rpc.DeriveID("pick", post.GetId(), botID, rpc.RequestID(ctx))
	asked, err := readParcels(ctx, tx, `WHERE post_id = ? AND bot_id = ? AND (id = ? OR (open AND duty = 'answer'))`,
		post.GetId(), botID, id)
	member := timeline.DeliveryTo(post, botID)
	if err != nil || len(asked) > 0 || member.GetReplyId() != "" {
		return err
	}
	if member == nil { // It has joined since.
		member = &pb.MemberDelivery{Target: botID}
		post.Post.Deliveries = append(post.Post.Deliveries, member)
	}
	if responders := post.GetPost().GetRouting().GetResponders(); !slices.Contains(responders, botID) {
		post.Post.Routing = &pb.Routing{
			Status: pb.RoutingStatus_ROUTING_STATUS_READY, Method: pb.RoutingMethod_ROUTING_METHOD_PICKED,
			Responders: append(responders, botID),
		}
	}
	return pack(ctx, tx, post, member, id, answer)
}
