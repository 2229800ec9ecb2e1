package card

import (
	"context"
	"log/slog"

	"bellteam/internal/content/cardview"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// NoteResults puts on each allowed card of a seat how its step has ended. That outlasts the step, which is pruned.
func NoteResults(ctx context.Context, tx *changelog.Tx, seatID string, steps []*pb.Step) error {
	for _, step := range steps {
		if step.GetEndedAt() == nil {
			continue
		}
		// A CLI may use an id again, so a card takes only the first ending.
		ids, err := sqlite.All(ctx, tx, sqlite.Column[string], `UPDATE cards INDEXED BY cards_awaiting SET awaited_call_id = ''
			WHERE awaited_call_id != '' AND awaited_call_id = ? AND asking_seat_id = ? RETURNING id`, step.GetId(), seatID)
		if err != nil {
			return err
		}
		status := step.GetStatus()
		if status != pb.StepStatus_STEP_STATUS_DONE && status != pb.StepStatus_STEP_STATUS_FAILED {
			continue
		}
		result := &pb.CardResult{Failed: status == pb.StepStatus_STEP_STATUS_FAILED, ExitCode: step.GetExitCode()}
		for _, id := range ids {
			if err := noteResult(ctx, tx, id, result); err != nil {
				return err
			}
		}
	}
	return nil
}

// NoteConsentResult puts on the card of the request's Consent, if it had one, how the call has ended.
// The call has been made by then, so a failure here is only logged.
func (s Service) NoteConsentResult(ctx context.Context, failed bool) {
	id := cardview.ConsentID(rpc.RequestID(ctx))
	if _, err := Get(ctx, s.Log, id); err != nil {
		return
	}
	err := s.Log.Write(ctx, func(tx *changelog.Tx) error { return noteResult(ctx, tx, id, &pb.CardResult{Failed: failed}) })
	if err != nil {
		slog.WarnContext(ctx, "a call's result is not on its card", "error", err)
	}
}

// noteResult puts on a card how the call that it allowed has ended. It passes over an id that has no allowed card.
func noteResult(ctx context.Context, tx *changelog.Tx, id string, result *pb.CardResult) error {
	card, err := sqlite.First(sqlite.All(ctx, tx, sqlite.Message[pb.Card], `SELECT card FROM cards WHERE id = ?`, id))
	if err != nil || card.GetAnswer() != Allow {
		return err
	}
	answerRequest, err := sqlite.One[string](ctx, tx, `SELECT answer_request FROM cards WHERE id = ?`, id)
	if err != nil {
		return err
	}
	card.Result = result
	return save(ctx, tx, card, answerRequest)
}
