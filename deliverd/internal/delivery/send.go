package delivery

import (
	"context"
	"errors"
	"log/slog"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/prompt"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// send gives one delivery to the CLI, starting that if need be. If the CLI turns out to have ended,
// a later step launches another; one that was launched for this very delivery gets no successor.
func (l *lane) send(ctx context.Context, b *pb.Bot, r *record) error {
	l.Launcher.AwaitLogin(ctx, b.GetProfile().GetHarness())
	launchedForIt := l.current.Load() == nil
	if launchedForIt {
		if err := l.endHold(ctx, r); err != nil {
			return err
		}
		err := l.launch(ctx, b)
		if errors.Is(err, errLaunchEnded) {
			return nil
		}
		if refusal, refused := fault.As(err); refused {
			if kept, err := l.keepAfterFailedLaunch(ctx, r, refusal.Proto()); kept || err != nil {
				return err
			}
			return l.fail(ctx, r.GetId(), refusal.Proto())
		} else if err != nil {
			return err
		}
	}

	current, instructions := l.current.Load(), prompt.For(ctx, l.Owner, b)
	var input *pb.Input
	err := l.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		// The owner may have stopped or cancelled it since it was read.
		if r, err = readRecord(ctx, tx, r.GetId()); err != nil || r.hasEnded() {
			return err
		}
		input, err = l.prepare(ctx, tx, r, current.launchID, instructions.ChangedSince)
		return err
	})
	if err != nil || input == nil {
		return err
	}
	current.touch()
	sending, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	steered, err := current.Send(sending, input)
	if fault.Is(err, driver.CodeCannotSteer) || (fault.Is(err, driver.CodeSeatClosed) && !launchedForIt) {
		return l.takeBack(ctx, r, err)
	}
	return l.recordOutcome(ctx, r, steered, err, instructions.Digest())
}

// prepare claims a delivery for a launch, and gives its input. That is nil for one that has turned out to need no turn.
func (l *lane) prepare(
	ctx context.Context, tx *changelog.Tx, r *record, launchID string, changedSince func(told string) []string,
) (*pb.Input, error) {
	seat, err := readSeat(ctx, tx, l.seatID)
	switch {
	case err != nil:
	case r.isCompaction():
		err = l.prepareCompaction(ctx, tx, seat, r)
	case r.handsOver(seat):
		err = l.prepareHandOver(ctx, tx, r)
	}
	if err != nil || r.hasEnded() {
		return nil, err
	}
	if err := l.setSeat(ctx, tx, `chain_id = ?1, owner_chain_id = iif(?2, ?1, owner_chain_id)`,
		r.GetChainId(), r.GetCause() == pb.Cause_CAUSE_OWNER); err != nil {
		return nil, err
	}
	if err := r.claim(ctx, tx, launchID); err != nil {
		return nil, err
	}
	if err := l.announceFallback(ctx, tx, seat); err != nil {
		return nil, err
	}
	if !r.isCompaction() {
		if err := r.takeContexts(ctx, tx); err != nil {
			return nil, err
		}
	}
	return l.input(ctx, tx, seat, r, changedSince(seat.told))
}

// endHold shows a queued delivery as under way while its CLI starts, which can take long, and lets Stop end it. It
// keeps its key, so that the next in line waits for the launch.
func (l *lane) endHold(ctx context.Context, r *record) error {
	if r.GetState() != pb.DeliveryState_DELIVERY_STATE_QUEUED {
		return nil
	}
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		if now, err := readRecord(ctx, tx, r.GetId()); err != nil || now.hasEnded() {
			return err
		}
		return r.setState(ctx, tx, pb.DeliveryState_DELIVERY_STATE_RUNNING, Hold{Key: r.holdKey})
	})
}

// confirm finishes a send whose outcome was not saved. The seat knows whether it has had the text.
func (l *lane) confirm(ctx context.Context, seat seatRow, r *record) error {
	current := l.current.Load()
	if current == nil {
		return l.recordClosed(ctx)
	}
	input, err := l.input(ctx, l.Log, seat, r, nil)
	if err != nil {
		return err
	}
	sending, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	steered, err := current.Confirm(sending, input)
	if fault.Is(err, driver.CodeCannotSteer) || fault.Is(err, driver.CodeSeatClosed) {
		return l.takeBack(ctx, r, err)
	}
	return l.recordOutcome(ctx, r, steered, err, "")
}

// takeBack frees a delivery that the seat did not get, because it has closed or cannot be steered.
func (l *lane) takeBack(ctx context.Context, r *record, why error) error {
	if err := l.Log.Write(ctx, func(tx *changelog.Tx) error { return r.claim(ctx, tx, "") }); err != nil {
		return err
	}
	if fault.Is(why, driver.CodeCannotSteer) {
		l.current.Load().cannotSteer = fault.From(why).Proto()
		return nil
	}
	return l.closeCLI(ctx)
}

// recordOutcome saves what became of a send. told, if set, is what the bot now knows of its instructions.
func (l *lane) recordOutcome(ctx context.Context, r *record, steered bool, sendErr error, told string) error {
	if sendErr != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, refused := fault.As(sendErr); !refused {
			slog.Warn("a seat did not answer a send", "seat", l.seatID, "delivery", r.GetId(), "error", sendErr)
			sendErr = fault.Conflict(uncertain.GetCode(), "%s", uncertain.GetMessage())
		}
		return l.fail(ctx, r.GetId(), fault.From(sendErr).Proto())
	}
	acceptance := pb.Acceptance_ACCEPTANCE_RUNNING
	if steered {
		acceptance = pb.Acceptance_ACCEPTANCE_STEERED
	}
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		// A turn can be refused so fast that its delivery has been freed by now.
		err := tx.Exec(ctx, `UPDATE deliveries SET acceptance = ? WHERE id = ? AND launch_id != ''`, wire.Name(acceptance), r.GetId())
		if err != nil || told == "" || r.isCompaction() {
			return err
		}
		return l.setSeat(ctx, tx, `told = ?, catch_up_after = NULL`, told)
	})
}

// fail ends a delivery that the CLI did not take, unless it has ended in the meantime. The owner is told, unless
// the sender is there to get the refusal.
func (l *lane) fail(ctx context.Context, id string, reason *pb.Fault) error {
	if _, isAttended := l.attended.Load(id); isAttended {
		return l.failQuietly(ctx, id, reason)
	}
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		return l.failAndTell(ctx, tx, reason, func(open *record) bool { return open.GetId() == id })
	})
}

func (l *lane) failQuietly(ctx context.Context, id string, reason *pb.Fault) error {
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		_, err := l.failOpen(ctx, tx, reason, func(open *record) bool { return open.GetId() == id })
		return err
	})
}

// claim ties the delivery to one launch, before that launch can have seen it.
func (r *record) claim(ctx context.Context, tx *changelog.Tx, launchID string) error {
	err := tx.Exec(ctx, `UPDATE deliveries SET launch_id = ? WHERE id = ?`, launchID, r.GetId())
	if err != nil || r.GetState() != pb.DeliveryState_DELIVERY_STATE_QUEUED && r.holdKey == "" {
		return err
	}
	return r.setState(ctx, tx, pb.DeliveryState_DELIVERY_STATE_RUNNING, Hold{})
}
