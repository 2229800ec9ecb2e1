package fanout

import (
	"context"

	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/timeline"
)

// outcomes has what a member's acceptance makes of the whole post.
var outcomes = map[pb.Acceptance]pb.PostOutcome{
	pb.Acceptance_ACCEPTANCE_RUNNING: pb.PostOutcome_POST_OUTCOME_RUNNING,
	pb.Acceptance_ACCEPTANCE_STEERED: pb.PostOutcome_POST_OUTCOME_STEERED,
	pb.Acceptance_ACCEPTANCE_QUEUED:  pb.PostOutcome_POST_OUTCOME_QUEUED,
}

// Send sets a stored post on its way, and returns when it has been routed and handed over.
func (o *Outbox) Send(ctx context.Context, roomID, postID string) (*pb.PostReceipt, error) {
	o.Wake(roomID)
	for {
		progressed := o.progress.Next()
		// A member that only catches up is not waited for while its CLI starts for an earlier post.
		underWay, err := sqlite.One[bool](ctx, o.Log, `SELECT EXISTS (SELECT 1 FROM items WHERE id = ?1 AND unrouted) OR EXISTS (
			SELECT 1 FROM parcels AS own WHERE post_id = ?1 AND NOT handed AND (duty != 'catch-up' OR NOT EXISTS (
				SELECT 1 FROM parcels INDEXED BY parcels_waiting WHERE NOT handed AND room_id = own.room_id AND bot_id = own.bot_id
				AND position < own.position AND duty != 'catch-up')))`, postID)
		if err != nil {
			return nil, err
		}
		if !underWay {
			return o.receipt(ctx, postID)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-progressed:
		}
	}
}

func (o *Outbox) receipt(ctx context.Context, postID string) (*pb.PostReceipt, error) {
	post, err := timeline.GetPost(ctx, o.Log, postID)
	if err != nil {
		return nil, err
	}
	routing := post.GetPost().GetRouting()
	receipt := &pb.PostReceipt{
		Id: postID, Room: timeline.RoomOf(post), Targets: routing.GetResponders(), Delivery: pb.PostOutcome_POST_OUTCOME_POSTED,
	}
	if routing.GetError() != "" {
		receipt.RoutingError = &pb.Fault{Code: routing.GetError(), Message: routing.GetErrorMessage()}
	}
	parcels, err := readParcels(ctx, o.Log,
		`WHERE position IN (SELECT max(position) FROM parcels WHERE post_id = ? GROUP BY bot_id) ORDER BY position`, postID)
	for _, p := range parcels {
		// The lowest number wins: running, then steered, then queued.
		if outcome, ok := outcomes[p.acceptance]; ok {
			receipt.Delivery = min(receipt.GetDelivery(), outcome)
		}
		if p.refusal.GetCode() != "" {
			receipt.FailedTargets = append(receipt.FailedTargets, &pb.FailedTarget{Id: p.botID, Reason: p.refusal})
		}
	}
	if len(receipt.GetFailedTargets()) > 0 {
		receipt.Delivery = pb.PostOutcome_POST_OUTCOME_POSTED_WITH_FAILED_DELIVERIES
	}
	return receipt, err
}
