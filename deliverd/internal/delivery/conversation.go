package delivery

import (
	"context"
	"database/sql"
	"errors"

	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/homes"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

var (
	conversationRefused = &pb.Fault{
		Code:    "CONVERSATION_REFUSED",
		Message: "The AI's provider refused this conversation's history. A new conversation has begun, with a recap of the chat.",
	}
	conversationLost = &pb.Fault{
		Code:    "CONVERSATION_LOST",
		Message: "The CLI could not restore the whole conversation. A new conversation has begun, with a recap of the chat.",
	}
)

// Conversations lists every seat that has been launched, with its current conversation.
func Conversations(ctx context.Context, db sqlite.Querier, root layout.Root) ([]homes.Seat, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (seat homes.Seat, err error) {
		var seatID string
		err = rows.Scan(&seatID, &seat.BotID, &seat.ConversationID)
		seat.Folder = root.Workplace(seat.BotID, seatID)
		return seat, err
	}, `SELECT id, bot_id, conversation_id FROM seats`)
}

// lastAnswered gives the input id of the newest message that began a successful turn of the seat's conversation, or "".
func (l *lane) lastAnswered(ctx context.Context, seat seatRow) (string, error) {
	return sqlite.One[string](ctx, l.Log, `SELECT coalesce((
		SELECT `+inputID+` FROM deliveries INDEXED BY deliveries_answered CROSS JOIN turns ON turns.id = turn_id
		WHERE deliveries.seat_id = ? AND state = 'delivered' AND acceptance = 'running' AND turns.conversation_id = ?
			AND deliveries.cause != 'compact'
		ORDER BY position DESC LIMIT 1), '')`, l.seatID, seat.conversationID)
}

// recordLostConversation forgets a conversation that a launch did not resume. The chat is told if that is a loss:
// the conversation had an answer in it, and its CLI is one that always resumes. Some ACP agents never do.
func (l *lane) recordLostConversation(ctx context.Context, launch *pb.Launch) error {
	kind, err := catalog.Find(launch.GetHarness())
	alwaysResumes := err == nil && !kind.ACP // The catalog lacks only the ACP agents that the owner has added.
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		if launch.GetLastDeliveryId() != "" && alwaysResumes {
			if err := l.showError(ctx, tx, conversationLost); err != nil {
				return err
			}
		}
		return l.setSeat(ctx, tx, `conversation_id = ''`)
	})
}

// reviewConversation deals with a provider that refuses a request as invalid. One item in the history can cause
// that for ever, so the turn's deliveries are freed for a new conversation, and renewed is true.
//
// The first turn of that conversation shows whether the history was at fault. If so, the chat is told. If it is
// refused too, its deliveries fail, and the seat goes back to the conversation that it had.
func (l *lane) reviewConversation(
	ctx context.Context, tx *changelog.Tx, seat seatRow, turn *pb.TurnEnded, taken []*record,
) (renewed bool, err error) {
	hasHistory, err := sqlite.One[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM turns WHERE seat_id = ? AND conversation_id = ?)`,
		l.seatID, seat.conversationID)
	switch {
	case err != nil:
		return false, err
	case !hasHistory:
		return false, l.reviewFirstTurn(ctx, tx, turn)
	case !turn.GetRequestRefused() || len(taken) == 0 || taken[0].isCompaction():
		return false, nil
	}
	for _, r := range taken {
		if err := tx.Exec(ctx, `UPDATE deliveries SET launch_id = '', acceptance = '' WHERE id = ?`, r.GetId()); err != nil {
			return false, err
		}
	}
	return true, l.switchConversation(ctx, tx, "")
}

func (l *lane) reviewFirstTurn(ctx context.Context, tx *changelog.Tx, turn *pb.TurnEnded) error {
	refused, err := sqlite.One[string](ctx, tx, `SELECT conversation_id FROM turns
		WHERE rowid = (SELECT max(rowid) FROM turns WHERE seat_id = ?) AND failure_code = ?`, l.seatID, conversationRefused.GetCode())
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case turn.GetRequestRefused():
		return l.switchConversation(ctx, tx, refused)
	}
	return l.showError(ctx, tx, conversationRefused)
}

// switchConversation has the CLI closed, and the next launch resume this conversation, or for "" begin one.
func (l *lane) switchConversation(ctx context.Context, tx *changelog.Tx, conversationID string) error {
	if current := l.current.Load(); current != nil {
		current.givenUp.Store(true)
	}
	return l.setSeat(ctx, tx, `conversation_id = ?, outdated = 1`, conversationID)
}
