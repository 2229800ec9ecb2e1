package card

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"

	"github.com/google/uuid"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// ReviewScript keeps one card for each script of a bot that has to ask: that of its latest text.
func (s Service) ReviewScript(ctx context.Context, request *pb.ReviewScriptRequest) (*pb.ReviewScriptResponse, error) {
	botID, digest := request.GetBotId(), sha256.Sum256([]byte(request.GetText()))
	if _, err := s.Bots.Get(ctx, botID); err != nil {
		return nil, err
	}
	response := &pb.ReviewScriptResponse{Verdict: pb.ScriptVerdict_SCRIPT_VERDICT_PENDING}
	return response, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		asks, err := s.Bots.HasToAsk(ctx, tx, botID)
		if err != nil {
			return err
		}
		last, isSame := new(pb.Card), false
		err = tx.QueryRowContext(ctx,
			`SELECT card, sha256 = ? FROM scripts JOIN cards ON cards.id = card_id WHERE scripts.bot_id = ? AND name = ?`,
			digest[:], botID, request.GetName()).Scan(sqlite.Proto{Message: last}, &isSame)
		switch {
		case err != nil && !errors.Is(err, sql.ErrNoRows):
			return err
		case !asks, isSame && last.GetAnswer() == Allow:
			response.Verdict = pb.ScriptVerdict_SCRIPT_VERDICT_ALLOWED
			return Withdraw(ctx, tx, last.GetId())
		case isSame && last.GetAnswer() == Deny:
			response.Verdict = pb.ScriptVerdict_SCRIPT_VERDICT_DENIED
			return nil
		case isSame && IsOpen(last):
			return nil
		}
		if err := Withdraw(ctx, tx, last.GetId()); err != nil {
			return err
		}
		return askAboutScript(ctx, tx, request)
	})
}

func askAboutScript(ctx context.Context, tx *changelog.Tx, script *pb.ReviewScriptRequest) error {
	card := Approval(uuid.NewString(), script.GetBotId(), &pb.Proposal{
		Title: "environment/" + script.GetName(), Detail: script.GetText(), Format: pb.DetailFormat_DETAIL_FORMAT_COMMAND,
	})
	if _, err := Open(ctx, tx, card, ""); err != nil {
		return err
	}
	return RecordScript(ctx, tx, script.GetBotId(), script.GetName(), script.GetText(), card.GetId())
}

// RecordScript makes a card's answer the verdict on this text of a script.
func RecordScript(ctx context.Context, tx *changelog.Tx, botID, name, text, cardID string) error {
	digest := sha256.Sum256([]byte(text))
	return tx.Exec(ctx, `REPLACE INTO scripts (bot_id, name, sha256, card_id) VALUES (?, ?, ?, ?)`, botID, name, digest[:], cardID)
}
