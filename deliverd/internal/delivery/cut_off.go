package delivery

// A message that meets a limit fails if its bot has no fallback, and the bot is later asked to carry on. That request
// holds the message, in case it goes to another conversation, as it does when the owner changes the bot's CLI.

import (
	"cmp"
	"context"
	"slices"

	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// historyID names what the seat's model has heard. Aiterm names no conversation, but resumes none either.
func (seat seatRow) historyID() string { return cmp.Or(seat.conversationID, seat.launchID) }

// markCutOff labels a message that a model has had before, so that none takes it for a new one.
func markCutOff(envelope *pb.Envelope) {
	if !slices.ContainsFunc(envelope.GetLabels(), func(label *pb.Label) bool { return label.GetValue() == prompt.CutOffNote }) {
		envelope.Labels = append(envelope.Labels, &pb.Label{Name: "interrupted", Value: prompt.CutOffNote})
	}
}

// keepCutOff adds the messages of a turn that has met a limit to the seat's request to carry on, if it has one.
func (l *lane) keepCutOff(ctx context.Context, tx *changelog.Tx, seat seatRow, turn *pb.TurnEnded, taken []*record) error {
	if turn.GetUsageLimit() == nil {
		return nil
	}
	request, err := sqlite.First(readRecords(ctx, tx, openDeliveries+` AND seat_id = ? AND cause = 'carry_on'`, l.seatID))
	if err != nil || request == nil {
		return err
	}
	for _, r := range taken {
		messages := r.envelope.GetCutOff()
		if r.isWork() && !r.isCompaction() {
			markCutOff(r.envelope)
			messages = []*pb.CutOff{{DeliveryId: r.GetId(), Envelope: r.envelope}}
		}
		for _, message := range messages {
			message.KnownTo = seat.historyID()
			request.envelope.CutOff = append(request.envelope.CutOff, message)
		}
	}
	return request.saveEnvelope(ctx, tx)
}

func (r *record) saveEnvelope(ctx context.Context, tx *changelog.Tx) error {
	return tx.Exec(ctx, `UPDATE deliveries SET envelope = ? WHERE id = ?`, sqlite.Proto{Message: r.envelope}, r.GetId())
}

// handsOver is true for a request to carry on whose messages the seat's conversation has not had.
func (r *record) handsOver(seat seatRow) bool {
	return slices.ContainsFunc(r.envelope.GetCutOff(), func(message *pb.CutOff) bool {
		return message.GetKnownTo() != seat.historyID()
	})
}

// prepareHandOver leaves out the messages that the owner has sent again. A request that has none left ends without a turn.
func (l *lane) prepareHandOver(ctx context.Context, tx *changelog.Tx, r *record) error {
	var left []*pb.CutOff
	for _, message := range r.envelope.GetCutOff() {
		item, err := timeline.Get(ctx, tx, l.botID, message.GetDeliveryId())
		if err != nil && !fault.Is(err, timeline.CodeNotFound) {
			return err
		}
		if item.GetResentAs() == "" {
			left = append(left, message)
		}
	}
	// The request's own words say that the limit has reset.
	err := timeline.Update(ctx, tx, r.GetId(), func(item *pb.Item) {
		item.Message = "Your last turn was cut off by a usage limit. Carry on with it in this conversation."
	})
	if err != nil {
		return err
	}
	if r.envelope.CutOff = left; len(left) == 0 {
		return r.end(ctx, tx, "", nil)
	}
	return r.saveEnvelope(ctx, tx)
}

// messagesFor gives what the seat's model is to read of a delivery.
func (r *record) messagesFor(seat seatRow) (messages []*pb.Envelope) {
	if !r.handsOver(seat) {
		return []*pb.Envelope{r.envelope}
	}
	for _, message := range r.envelope.GetCutOff() {
		messages = append(messages, message.GetEnvelope())
	}
	return messages
}
