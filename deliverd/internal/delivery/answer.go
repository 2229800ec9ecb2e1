package delivery

import (
	"context"
	"sync/atomic"
	"time"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/owner"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Intake saves messages from the owner until the server begins to shut down.
type Intake struct {
	Root     layout.Root
	draining atomic.Bool
}

// SendFromOwner saves the owner's answer to a card as a message with its delivery. The lane hears of
// it from the change log.
func (in *Intake) SendFromOwner(
	ctx context.Context, tx *changelog.Tx, delivery *pb.Delivery, envelope *pb.Envelope, via string,
) error {
	if in.draining.Load() {
		return errStopping
	}
	err := timeline.Add(ctx, tx, delivery.GetBotId(), &pb.Item{
		Id: delivery.GetId(), Kind: pb.ItemKind_ITEM_KIND_MESSAGE, Direction: pb.Direction_DIRECTION_OUTGOING,
		Message: locatedText(in.Root, envelope), Via: via, Delivery: pb.DeliveryState_DELIVERY_STATE_RUNNING,
	})
	if err != nil {
		return err
	}
	if envelope.GetWidensReach() {
		if err := OutdateBot(ctx, tx, delivery.GetBotId()); err != nil {
			return err
		}
	}
	envelope.From = &pb.Identity{Id: owner.ID, Name: "Owner"}
	delivery.Cause = pb.Cause_CAUSE_OWNER
	return save(ctx, tx, delivery, envelope)
}

// TurnBegan gives the start of a seat's turn, or the zero time if it has none.
func (*Intake) TurnBegan(ctx context.Context, db sqlite.Querier, seatID string) (time.Time, error) {
	seat, err := readSeat(ctx, db, seatID)
	if !seat.turnStartedAt.Valid {
		return time.Time{}, err
	}
	return time.UnixMilli(seat.turnStartedAt.Int64), nil
}

// isFromOwner is true for what a lane has to act on: a card that has closed, or a new message of the owner's.
func isFromOwner(shown *pb.BotItem) bool {
	if asked := shown.GetItem().GetCard(); asked != nil {
		return !card.IsOpen(asked)
	}
	return shown.GetCreated() && shown.GetItem().GetDirection() == pb.Direction_DIRECTION_OUTGOING
}

// Reached says whether a CLI has taken a delivery, and whether the delivery has ended.
func (d *Dispatcher) Reached(ctx context.Context, id string) (taken, ended bool, err error) {
	r, err := readRecord(ctx, d.Log, id)
	if err != nil {
		return false, false, err
	}
	return r.isAccepted() || r.GetState() == pb.DeliveryState_DELIVERY_STATE_DELIVERED, r.hasEnded(), nil
}
