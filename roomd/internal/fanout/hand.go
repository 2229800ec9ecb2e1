package fanout

import (
	"context"
	"log/slog"
	"slices"
	"strconv"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/timeline"
)

// handNext gives deliverd the oldest parcel of a member's line.
func (o *Outbox) handNext(ctx context.Context, l line) (idle bool, err error) {
	waiting, err := readParcels(ctx, o.Log,
		`INDEXED BY parcels_waiting WHERE NOT handed AND room_id = ? AND bot_id = ? ORDER BY position LIMIT 1`, l.roomID, l.botID)
	if err != nil || len(waiting) == 0 {
		return true, err
	}
	p := waiting[0]
	post, err := timeline.GetPost(ctx, o.Log, p.postID)
	if err != nil {
		return false, err
	}
	if err := o.noteMention(ctx, p, post); err != nil {
		return false, err
	}
	if p.duty.takesTurn() {
		p.acceptance, err = o.deliver(ctx, p, post)
	} else {
		err = o.keepForLater(ctx, p, post)
	}
	if directory.IsRefusal(err) {
		p.refusal = fault.From(err).Proto()
	} else if err != nil {
		return false, err
	}
	return false, o.Log.Write(ctx, func(tx *changelog.Tx) error {
		err := tx.Exec(ctx, `UPDATE parcels SET handed = 1, acceptance = ?, refusal = ? WHERE id = ?`,
			wire.Name(p.acceptance), sqlite.Proto{Message: p.refusal}, p.id)
		if err != nil || p.refusal.GetCode() == "" {
			return err
		}
		return p.show(ctx, tx, pb.DeliveryState_DELIVERY_STATE_FAILED, p.refusal)
	})
}

func (o *Outbox) deliver(ctx context.Context, p parcel, post *pb.Item) (pb.Acceptance, error) {
	envelope := o.envelope(post, p.duty)
	if guests, err := member.CountGuests(ctx, o.Log, p.roomID); err != nil {
		return 0, err
	} else if guests > 0 {
		envelope.Labels = slices.Insert(envelope.Labels, 0, &pb.Label{Name: "guests_reading", Value: strconv.Itoa(guests)})
	}
	taken, err := o.Deliveries.Deliver(ctx, &pb.DeliverRequest{
		Delivery: &pb.Delivery{
			Id: p.id, BotId: p.botID, Cause: pb.Cause_CAUSE_ROOM,
			ChainId: post.GetPost().GetChainId(), MessageId: p.postID, RoomId: p.roomID,
		},
		Envelope: envelope,
	})
	// A member whose CLI surely never got the post has missed it, like any other, unless the owner cancelled it.
	isMissed := directory.IsRefusal(err) && !fault.Is(err, "DELIVERY_UNCERTAIN") && !fault.Is(err, "CANCELLED")
	if isMissed && p.botID != post.GetSender().GetId() {
		if failure := o.keepForLater(ctx, p, post); failure != nil && !directory.IsRefusal(failure) {
			err = failure
		}
	}
	return taken.GetReceipt().GetDelivery(), err
}

// keepIfMissed is for a failed delivery, which may have been queued and never reached its CLI.
// Repeating the request starts nothing, and is refused only in that case.
func (o *Outbox) keepIfMissed(ctx context.Context, p parcel) error {
	post, err := timeline.GetPost(ctx, o.Log, p.postID)
	if err == nil {
		_, err = o.deliver(ctx, p, post)
	}
	if directory.IsRefusal(err) {
		return nil
	}
	return err
}

func (o *Outbox) keepForLater(ctx context.Context, p parcel, post *pb.Item) error {
	_, err := o.Deliveries.AddContext(ctx, &pb.AddContextRequest{
		Id: rpc.DeriveID("missed", p.postID, p.botID), BotId: p.botID,
		RoomId: p.roomID, MessageId: p.postID, Envelope: o.envelope(post, catchUp),
	})
	return err
}

// Hear follows deliverd's log, and shows on each post how its deliveries stand.
func (o *Outbox) Hear(ctx context.Context, seen *pb.WatchResponse) error {
	if delivery := seen.GetChange().GetDelivery(); delivery.GetRoomId() != "" {
		return o.refresh(ctx, `WHERE open AND id = ?`, delivery.GetId())
	}
	if seen.GetStart() != nil {
		return o.refresh(ctx, `INDEXED BY parcels_open WHERE open`)
	}
	return nil
}

// refresh asks for each delivery's state, since the one in the log may be older than what is shown.
func (o *Outbox) refresh(ctx context.Context, clauses string, args ...any) error {
	open, err := readParcels(ctx, o.Log, clauses, args...)
	for _, p := range open {
		found, err := o.Deliveries.GetDelivery(ctx, &pb.GetDeliveryRequest{DeliveryId: p.id})
		if fault.Is(err, "DELIVERY_NOT_FOUND") {
			continue // It is still to be handed over.
		} else if err != nil {
			return err
		}
		if found.GetDelivery().GetState() == pb.DeliveryState_DELIVERY_STATE_FAILED {
			if err := o.keepIfMissed(ctx, p); err != nil {
				return err
			}
		}
		err = o.Log.Write(ctx, func(tx *changelog.Tx) error {
			if still, err := readParcels(ctx, tx, `WHERE open AND id = ?`, p.id); err != nil || len(still) == 0 {
				return err
			}
			return p.show(ctx, tx, found.GetDelivery().GetState(), found.GetDelivery().GetReason())
		})
		if err != nil {
			return err
		}
	}
	return err
}

// maxMentionText is little, since the post itself comes too, unless the backlog has outgrown it.
const maxMentionText = 300

// noteMention leaves a member whom a post mentions a note for its next delivery.
func (o *Outbox) noteMention(ctx context.Context, p parcel, post *pb.Item) error {
	if !slices.Contains(post.GetPost().GetMentions(), p.botID) {
		return nil
	}
	note := o.envelope(post, catchUp)
	note.Text, note.ImagePaths = text.Cut(note.GetText(), maxMentionText), nil
	note.Labels = append(note.Labels, &pb.Label{Name: "signal", Value: "You were mentioned in this post."})
	_, err := o.Deliveries.AddContext(ctx, &pb.AddContextRequest{
		Id: rpc.DeriveID("mention", p.postID, p.botID), BotId: p.botID, RoomId: p.roomID, Envelope: note,
	})
	if directory.IsRefusal(err) { // The post meets the same refusal, and shows it.
		return nil
	}
	return err
}

// Withdraw cancels a room's posts that wait for anyone but its remaining members, since a bot could
// not reply to them. What those bots have missed there, and their extra seats for it, go too.
// A failure costs only a turn, so it does not undo the change to the room.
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
	if err == nil {
		_, err = o.Deliveries.ForgetRoom(ctx, &pb.ForgetRoomRequest{RoomId: roomID, RemainingBotIds: remaining})
	}
	if err != nil {
		slog.Warn("withdraw a room's waiting posts", "room", roomID, "error", err)
	}
}
