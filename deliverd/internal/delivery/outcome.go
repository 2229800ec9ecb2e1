package delivery

import (
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/prompt"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// showOutcome shows a turn's last words: as an answer if the owner waits for one, else as interim
// words, and not at all if the bot has already answered by tool.
func (l *lane) showOutcome(ctx context.Context, tx *changelog.Tx, seat seatRow, turn *pb.TurnEnded, taken []*record) error {
	switch {
	case turn.GetUsageLimit() != nil && !slices.ContainsFunc(taken, (*record).isWork):
		// A long limit is tried dozens of times, and only the first is news.
		return l.show(ctx, tx, l.errorItem(turn.GetFailure()))
	case turn.GetFailure() != nil:
		return l.showFailure(ctx, tx, turn.GetFailure(), turn.GetUsageLimit() != nil)
	}
	if err := l.endDetour(ctx, tx, seat); err != nil {
		return err
	}
	switch {
	case len(taken) == 1 && taken[0].isCompaction():
		return l.showError(ctx, tx, compacted)
	case len(taken) > 0 && !slices.ContainsFunc(taken, func(r *record) bool { return !r.answered }):
		return nil
	}
	item := &pb.Item{Kind: pb.ItemKind_ITEM_KIND_INTERIM, Message: turn.GetAnswer()}
	for _, r := range taken {
		item.Answers = append(item.Answers, r.GetMessageId())
	}
	isAnswer, err := l.endsWithAnswer(ctx, tx, seat, taken)
	if err != nil {
		return err
	}
	if isAnswer {
		item.Kind = pb.ItemKind_ITEM_KIND_MESSAGE
	}
	return l.show(ctx, tx, item)
}

// isWork is false for BellTeam's own request to carry on.
func (r *record) isWork() bool { return r.GetCause() != pb.Cause_CAUSE_CARRY_ON }

// answersToOwner reports whether the answer to this delivery is meant for the owner's chat.
func (r *record) answersToOwner() bool {
	if r.GetCause() == pb.Cause_CAUSE_BOT {
		return slices.ContainsFunc(r.envelope.GetLabels(), func(label *pb.Label) bool { return label.GetValue() == prompt.RelayNote })
	}
	return r.GetRoomId() == "" && r.GetCause() != pb.Cause_CAUSE_CALL
}

// endsWithAnswer reports whether a turn's last words are for the owner. They also are when the bot has heard back about
// work that the owner gave it, unless it has written to the owner by tool in this turn.
func (l *lane) endsWithAnswer(ctx context.Context, db sqlite.Querier, seat seatRow, taken []*record) (bool, error) {
	if slices.ContainsFunc(taken, (*record).answersToOwner) {
		return true, nil
	}
	for _, r := range taken {
		switch heardBack, err := r.reportsOnOwnersWork(ctx, db, seat); {
		case err != nil:
			return false, err
		case heardBack:
			hasWritten, err := timeline.HasMessageForOwner(ctx, db, l.botID, seat.itemsThrough)
			return !hasWritten, err
		}
	}
	return false, nil
}

// reportsOnOwnersWork is true for a colleague's message about work that the owner, or a schedule, gave this bot.
func (r *record) reportsOnOwnersWork(ctx context.Context, db sqlite.Querier, seat seatRow) (bool, error) {
	if r.GetCause() != pb.Cause_CAUSE_BOT {
		return false, nil
	}
	// A colleague that takes another message in mid turn answers in that one's chain. So it is enough that it was at
	// work on the owner's last chain as it wrote.
	isOwners, err := sqlite.One[bool](ctx, db, `SELECT
		EXISTS (SELECT 1 FROM deliveries WHERE chain_id = ?1 AND bot_id = ?2 AND sender_id IN ('user', 'scheduler'))
		OR EXISTS (SELECT 1 FROM deliveries WHERE chain_id = ?3 AND sender_id = ?2 AND bot_id = ?4
			AND ?5 BETWEEN created_at AND coalesce(ended_at, ?5))`,
		r.GetChainId(), r.GetBotId(), seat.ownerChainID, r.senderID, r.createdAt.UnixMilli())
	if err != nil || isOwners {
		return isOwners, err
	}
	// What another bot has passed on for the owner stands on the owner's side of the chat.
	firstID, err := sqlite.One[string](ctx, db,
		`SELECT id FROM deliveries WHERE chain_id = ? AND bot_id = ? ORDER BY position LIMIT 1`, r.GetChainId(), r.GetBotId())
	if err != nil {
		return false, err
	}
	first, err := timeline.Get(ctx, db, r.GetBotId(), firstID)
	if fault.Is(err, timeline.CodeNotFound) {
		return false, nil
	}
	return first.GetSentBy() != nil, err
}

// errorItem is a failure as a chat shows it, marked so that it cannot pass for an answer.
func (l *lane) errorItem(failure *pb.Fault) *pb.Item {
	item := &pb.Item{Kind: pb.ItemKind_ITEM_KIND_INTERIM, Message: failure.GetMessage(), Reason: failure.GetCode()}
	if l.isExtra() && failure.GetCode() == driver.CodeStopped {
		item.Message = "An extra seat's turn was stopped."
	}
	return item
}

// showError puts an error in the chat that has failed no work.
func (l *lane) showError(ctx context.Context, tx *changelog.Tx, failure *pb.Fault) error {
	return l.show(ctx, tx, l.errorItem(failure))
}

// showFailure puts the error that has ended a turn in the chat, and tells the owner of it.
func (l *lane) showFailure(ctx context.Context, tx *changelog.Tx, failure *pb.Fault, hasNotice bool) error {
	item := l.errorItem(failure)
	if err := l.show(ctx, tx, item); err != nil || item.GetId() == "" {
		return err
	}
	return l.tellOfFailure(ctx, tx, &pb.Alert{Id: item.GetId(), Code: failure.GetCode()}, hasNotice)
}

// failAndTell is failOpen where no error follows in the chat. The owner is told of the last message that has failed.
func (l *lane) failAndTell(ctx context.Context, tx *changelog.Tx, reason *pb.Fault, matches func(*record) bool) error {
	failed, err := l.failOpen(ctx, tx, reason, matches)
	if err != nil || len(failed) == 0 {
		return err
	}
	last := failed[len(failed)-1]
	return l.tellOfFailure(ctx, tx, &pb.Alert{Id: last.GetId(), RoomId: last.GetRoomId(), Code: reason.GetCode()}, false)
}

// tellOfFailure makes the chat unread at the item that shows a failure, and has the owner sent a push, unless a notice
// brings one. What the owner has ended is no news.
func (l *lane) tellOfFailure(ctx context.Context, tx *changelog.Tx, alert *pb.Alert, hasNotice bool) error {
	switch alert.GetCode() {
	case driver.CodeStopped, bot.CodeNotFound:
		return nil
	case driver.CodeMissing, driver.CodeLoggedOut, bot.CodeFileInvalid:
		hasNotice = true
	}
	if !hasNotice {
		alert.Kind, alert.SenderId, alert.At = pb.AlertKind_ALERT_KIND_REPLY, l.botID, timestamppb.Now()
		tx.Alert(alert)
	}
	return timeline.MarkForOwner(ctx, tx, l.botID, alert.GetId())
}
