package delivery

import (
	"context"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/owner"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// ImportAnswer records whether the answer to an imported card reached its bot, which Reached is asked.
func ImportAnswer(ctx context.Context, tx *changelog.Tx, closed *pb.Card, reached bool) error {
	state := pb.DeliveryState_DELIVERY_STATE_FAILED
	if reached {
		state = pb.DeliveryState_DELIVERY_STATE_DELIVERED
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO deliveries (id, bot_id, seat_id, chain_id, cause, message_id, room_id, sender_id, state, created_at, ended_at)
		VALUES (?1, ?2, ?2, ?1, ?3, ?1, '', ?4, ?5, ?6, ?6) ON CONFLICT DO NOTHING`,
		card.MessageID(closed), closed.GetBotId(), wire.Name(pb.Cause_CAUSE_OWNER), owner.ID, wire.Name(state), closed.GetClosedAt().AsTime().UnixMilli())
	return err
}
