package fanout

import (
	"context"
	"log/slog"
	"slices"

	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
)

// Withdraw cancels a room's posts that wait for anyone but its remaining members, since a bot could
// not reply to them. A failure costs only a turn, so it does not undo the change to the room.
func (o *Outbox) Withdraw(ctx context.Context, roomID string, remaining []string) {
	open, err := readParcels(ctx, o.Log, `INDEXED BY parcels_open WHERE open AND room_id = ?`, roomID)
	for _, p := range open {
		if err != nil || slices.Contains(remaining, p.botID) {
			continue
		}
		// It is refused if the turn has begun.
		if _, err = o.Control.CancelDelivery(ctx, &pb.CancelDeliveryRequest{DeliveryId: p.id}); directory.IsRefusal(err) {
			err = nil
		}
	}
	if err != nil {
		slog.Warn("withdraw a room's waiting posts", "room", roomID, "error", err)
	}
}
