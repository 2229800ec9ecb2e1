package setting

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/card"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/settings"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const retryPause = time.Second

// hold leaves a change to a card, and gives its id. The card offers no "always", which would not cover such a change.
func (s *Service) hold(ctx context.Context, change *pb.UpdateSettingRequest, after settings.State) (string, error) {
	// The card names whose tokens would count, and allowing it gives just that, whatever is stored by then.
	if after.Enabled {
		trusted := map[string]string{"teamDomain": after.Values["teamDomain"], "audience": after.Values["audience"]}
		change = proto.CloneOf(change)
		proto.Merge(change, &pb.UpdateSettingRequest{Values: trusted})
	}
	asked := &pb.Card{Kind: pb.CardKind_CARD_KIND_APPROVAL, Proposal: propose(change), Options: []string{card.Allow, card.Deny}}
	asked.Proposal.Reason = "This changes who may come in from outside."
	opened, err := s.cards.OpenForCaller(ctx, asked, func(tx *changelog.Tx) error {
		return tx.Exec(ctx, `INSERT INTO held_changes (card_id, bot_id, change) VALUES (?, ?, ?)`,
			asked.GetId(), asked.GetBotId(), sqlite.Proto{Message: change})
	})
	return opened.GetId(), err
}

// SettleHeld settles each change whose card has closed, also before a restart, until ctx ends.
func (s *Service) SettleHeld(ctx context.Context) error {
	for {
		err := s.cards.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
			if seen.GetStart() == nil && seen.GetChange().GetChanged().GetKind() != card.ChangeKind {
				return nil
			}
			return s.settleClosed(ctx)
		})
		if ctx.Err() == nil {
			slog.Warn("an approved change was not made, and will be tried again", "error", err)
		}
		if !wait.For(ctx, retryPause) {
			return nil
		}
	}
}

func (s *Service) settleClosed(ctx context.Context) error {
	ids, err := sqlite.All(ctx, s.cards.Log, sqlite.Column[string], `SELECT card_id FROM held_changes`)
	if err != nil {
		return err
	}
	closed, err := card.Closed(ctx, s.cards.Log, ids)
	for _, asked := range closed {
		err = errors.Join(err, s.settle(ctx, asked))
	}
	return err
}

func (s *Service) settle(ctx context.Context, asked *pb.Card) error {
	change := new(pb.UpdateSettingRequest)
	row := s.cards.Log.QueryRowContext(ctx, `SELECT change FROM held_changes WHERE card_id = ?`, asked.GetId())
	if err := row.Scan(sqlite.Proto{Message: change}); err != nil {
		return err
	}
	outcome := "I did not allow your change of " + change.GetFeatureId() + ". Do not try it another way."
	var failure *pb.Fault
	if asked.GetAnswer() == card.Allow {
		_, err := s.UpdateSetting(rpc.WithPrincipal(ctx, rpc.Owner), change) // The owner has allowed it.
		refusal, refused := fault.As(err)
		switch {
		case err == nil:
			outcome = "I allowed your change of " + change.GetFeatureId() + ", and it has been made."
		case refused:
			outcome = "I allowed your change of " + change.GetFeatureId() + ", but it failed. " + refusal.Error()
			failure = refusal.Proto()
		default:
			return err
		}
	}
	return s.cards.Log.Write(ctx, func(tx *changelog.Tx) error {
		err := tx.Exec(ctx, `DELETE FROM held_changes WHERE card_id = ?`, asked.GetId())
		if err != nil || asked.GetStatus() == pb.CardStatus_CARD_STATUS_WITHDRAWN {
			return err
		}
		if failure != nil {
			if err := card.WithdrawBecause(ctx, tx, asked.GetId(), failure); err != nil {
				return err
			}
		}
		return s.cards.Tell(ctx, tx, asked, outcome)
	})
}
