package delivery

import (
	"context"

	"bellteam/internal/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// holdReason says why the lane's next delivery has to wait, or is nil. Whatever ends a reason wakes the lane.
func (l *lane) holdReason(idle bool) *pb.Fault {
	switch current := l.current.Load(); {
	case current == nil:
		return l.Launcher.Hold(l.botID)
	case !idle:
		return current.cannotSteer
	}
	return nil
}

// hold shows every delivery that no launch has claimed as queued, for this reason.
func (l *lane) hold(ctx context.Context, open []*record, reason *pb.Fault) error {
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		for _, r := range open {
			if r.launchID == "" && r.GetReason().GetCode() != reason.GetCode() {
				if err := r.setState(ctx, tx, pb.DeliveryState_DELIVERY_STATE_QUEUED, reason); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
