package control

import (
	"context"
	"fmt"
	"time"

	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/owner"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codePaused     = "PAUSED"
	codeMaxWorking = "MAX_WORKING"

	// lendAfter is how long a working bot's message waits for a free place. Its sender may be waiting
	// for the answer, and would then never give up its own.
	lendAfter = 2 * time.Minute
)

// A rule gives nil for a delivery that it lets through.
type rule func(ctx context.Context, control *pb.Control, next delivery.Candidate) (*delivery.Hold, error)

// Check applies the rules in order, and the first that holds gives the reason.
func (s Service) Check(ctx context.Context, next delivery.Candidate) (*delivery.Hold, error) {
	control, err := read(ctx, s.Log)
	if err != nil {
		return nil, err
	}
	for _, apply := range []rule{s.pause, s.loopBrake, s.usageLimit, s.allowance, s.keepOrder, s.maxWorking} {
		if held, err := apply(ctx, control, next); held != nil || err != nil {
			return held, err
		}
	}
	return nil, nil
}

func wait(code, format string, args ...any) *delivery.Hold {
	return &delivery.Hold{Reason: &pb.Fault{Code: code, Message: fmt.Sprintf(format, args...)}}
}

func (Service) pause(_ context.Context, control *pb.Control, next delivery.Candidate) (*delivery.Hold, error) {
	if !control.GetPaused() || next.SenderID == owner.ID {
		return nil, nil
	}
	return wait(codePaused, "The team is paused. This message goes when the owner resumes."), nil
}

// keepOrder lets what a pause or a usage limit has held go one by one, oldest first, so that their end
// brings no storm of launches.
func (s Service) keepOrder(ctx context.Context, _ *pb.Control, next delivery.Candidate) (*delivery.Hold, error) {
	reason := next.GetReason()
	if reason.GetCode() != codePaused && reason.GetCode() != codeUsageLimit {
		return nil, nil
	}
	var behind bool
	err := s.Log.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM deliveries INDEXED BY deliveries_open WHERE ended_at IS NULL
		AND reason_message = ? AND position < (SELECT position FROM deliveries WHERE id = ?))`, reason.GetMessage(), next.GetId()).Scan(&behind)
	if err != nil || !behind {
		return nil, err
	}
	return &delivery.Hold{Reason: reason}, nil
}

// maxWorking counts the seats at work and those ahead in line. One that waits for a card gives up its place.
func (s Service) maxWorking(ctx context.Context, control *pb.Control, next delivery.Candidate) (*delivery.Hold, error) {
	if control.GetMaxWorking() == 0 || next.JoinsTurn {
		return nil, nil
	}
	var others int32
	var senderIsOne bool
	err := s.Log.QueryRowContext(ctx, `SELECT count(*), coalesce(max(id = ?3), 0) FROM (
			SELECT id FROM seats WHERE turn_started_at IS NOT NULL
			UNION SELECT seat_id FROM deliveries INDEXED BY deliveries_open WHERE ended_at IS NULL AND (launch_id != ''
				OR (reason_code IN ('', ?4) AND position < (SELECT position FROM deliveries WHERE id = ?1)))
		) WHERE id != ?2 AND id NOT IN (SELECT seat_id FROM cards WHERE open)`,
		next.GetId(), next.GetSeatId(), next.SenderID, codeMaxWorking).Scan(&others, &senderIsOne)
	if err != nil || others < control.GetMaxWorking() {
		return nil, err
	}
	held := wait(codeMaxWorking, "At most %d bots may work at once. This message goes when one has finished.", control.GetMaxWorking())
	if senderIsOne {
		if held.Until = next.SavedAt.Add(lendAfter); time.Now().After(held.Until) {
			return nil, nil
		}
	}
	return held, nil
}
