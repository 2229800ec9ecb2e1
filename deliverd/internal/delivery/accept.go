package delivery

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"sync"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/owner"
	"bellteam/internal/changelog"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// Deliver saves a delivery, together with whatever show adds to timelines, and waits until the CLI has
// taken it. If its id is known, it saves nothing and gives the first result.
func (d *Dispatcher) Deliver(ctx context.Context, delivery *pb.Delivery, envelope *pb.Envelope, show func(*changelog.Tx) error) (*pb.Receipt, error) {
	err := d.Log.Write(ctx, func(tx *changelog.Tx) error {
		if _, err := readRecord(ctx, tx, delivery.GetId()); !fault.Is(err, CodeNotFound) {
			return err
		}
		if d.draining.Load() && delivery.GetCause() == pb.Cause_CAUSE_OWNER {
			return fault.Unavailable("SERVER_STOPPING", "BellTeam is shutting down, so the message was not sent. Send it again when it is back.")
		}
		saved := proto.CloneOf(delivery)
		saved.SeatId, saved.State = saved.GetBotId(), pb.DeliveryState_DELIVERY_STATE_RUNNING
		saved.MessageId = cmp.Or(saved.GetMessageId(), saved.GetId())
		if saved.GetChainId() == "" {
			inherited, err := chainOf(ctx, tx, envelope.GetFrom().GetId())
			if err != nil {
				return err
			}
			saved.ChainId = cmp.Or(inherited, saved.GetMessageId())
		}
		if err := show(tx); err != nil {
			return err
		}
		return insertRecord(ctx, tx, saved, envelope)
	})
	if err != nil {
		return nil, err
	}
	d.Wake(delivery.GetBotId())
	return d.Await(ctx, delivery.GetId())
}

// chainOf gives the chain that a sender's message continues: that of the last delivery that its CLI
// was given. The owner, and senders that are no bots, have none.
func chainOf(ctx context.Context, tx *changelog.Tx, senderID string) (chain string, err error) {
	if senderID == owner.ID {
		return "", nil
	}
	err = tx.QueryRowContext(ctx, `SELECT chain_id FROM deliveries WHERE seat_id = ? AND launch_id != ''
		ORDER BY position DESC LIMIT 1`, senderID).Scan(&chain)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return chain, err
}

// Await waits until a saved delivery has been taken or refused. It fails with CodeNotFound.
func (d *Dispatcher) Await(ctx context.Context, id string) (*pb.Receipt, error) {
	for {
		progressed := d.progress.next()
		r, err := readRecord(ctx, d.Log, id)
		switch {
		case err != nil:
			return nil, err
		case r.isAccepted():
			return &pb.Receipt{Delivery: r.acceptance, DeliveryId: id, From: r.senderID, Target: r.GetBotId()}, nil
		case r.GetState() == pb.DeliveryState_DELIVERY_STATE_QUEUED:
			return &pb.Receipt{Delivery: pb.Acceptance_ACCEPTANCE_QUEUED, Reason: r.GetReason().GetCode(), DeliveryId: id, From: r.senderID, Target: r.GetBotId()}, nil
		case r.hasEnded():
			return nil, fault.Conflict(r.GetReason().GetCode(), "%s", r.GetReason().GetMessage())
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-progressed:
		}
	}
}

// Get gives a delivery as it stands.
func (d *Dispatcher) Get(ctx context.Context, id string) (*pb.Delivery, error) {
	r, err := readRecord(ctx, d.Log, id)
	if err != nil {
		return nil, err
	}
	return r.Delivery, nil
}

// MarkAnswered records that a bot has written to the owner by tool, which then stands for its turn's
// answer, and gives the ids of the messages so answered. Where the turn may hold other messages, or
// may not be this message's own, it marks nothing: an answer too many is better than one lost.
func MarkAnswered(ctx context.Context, tx *changelog.Tx, seatID string) ([]string, error) {
	open, err := openRecords(ctx, tx, seatID)
	if err != nil || len(open) != 1 {
		return nil, err
	}
	r := open[0]
	if r.launchID == "" || r.acceptance == pb.Acceptance_ACCEPTANCE_STEERED || !r.answersToOwner() {
		return nil, nil
	}
	_, err = tx.ExecContext(ctx, `UPDATE deliveries SET answered = 1 WHERE id = ?`, r.GetId())
	return []string{r.GetMessageId()}, err
}

// beacon wakes everyone who waits for something to have happened.
type beacon struct {
	mu      sync.Mutex
	waiting chan struct{}
}

// next gives a channel that closes at the next flash. Take it before looking, so as to miss nothing.
func (b *beacon) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting == nil {
		b.waiting = make(chan struct{})
	}
	return b.waiting
}

func (b *beacon) flash() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting != nil {
		close(b.waiting)
		b.waiting = nil
	}
}
