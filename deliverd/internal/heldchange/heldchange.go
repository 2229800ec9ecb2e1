// Package heldchange keeps the changes of a setting that only the owner may make, from a bot's asking
// for one until the supervisor has it.
package heldchange

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"bellteam/deliverd/internal/card"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const retryPause = time.Second

// Service serves HeldChangeService.
type Service struct {
	pb.UnimplementedHeldChangeServiceServer
	Cards    card.Service
	Settings pb.SettingServiceClient
}

// HoldChange opens the card. It offers no "always", which would not cover such a change anyway.
func (s Service) HoldChange(ctx context.Context, request *pb.HoldChangeRequest) (*pb.HoldChangeResponse, error) {
	asked := &pb.Card{Kind: pb.CardKind_CARD_KIND_APPROVAL, Proposal: request.GetProposal(), Options: []string{card.Allow, card.Deny}}
	opened, err := s.Cards.OpenForCaller(ctx, asked, func(tx *changelog.Tx) error {
		return tx.Exec(ctx, `INSERT INTO held_changes (card_id, bot_id, change) VALUES (?, ?, ?)`,
			asked.GetId(), asked.GetBotId(), sqlite.Proto{Message: request.GetChange()})
	})
	return &pb.HoldChangeResponse{CardId: opened.GetId()}, err
}

// Run settles each change whose card has closed, also before a restart, until ctx ends.
func (s Service) Run(ctx context.Context) error {
	for {
		err := s.Cards.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
			if seen.GetStart() == nil && seen.GetChange().GetChanged().GetKind() != card.ChangeKind {
				return nil
			}
			return s.settleClosed(ctx)
		})
		if ctx.Err() == nil {
			slog.Warn("an approved change was not passed on, and will be tried again", "error", err)
		}
		if !wait.For(ctx, retryPause) {
			return nil
		}
	}
}

func (s Service) settleClosed(ctx context.Context) error {
	ids, err := sqlite.All(ctx, s.Cards.Log, sqlite.Column[string], `SELECT card_id FROM held_changes`)
	if err != nil {
		return err
	}
	closed, err := card.Closed(ctx, s.Cards.Log, ids)
	for _, asked := range closed {
		err = errors.Join(err, s.settle(ctx, asked))
	}
	return err
}

func (s Service) settle(ctx context.Context, asked *pb.Card) error {
	change := new(pb.UpdateSettingRequest)
	row := s.Cards.Log.QueryRowContext(ctx, `SELECT change FROM held_changes WHERE card_id = ?`, asked.GetId())
	if err := row.Scan(sqlite.Proto{Message: change}); err != nil {
		return err
	}
	outcome := "I did not allow your change of " + change.GetFeatureId() + ". Do not try it another way."
	if asked.GetAnswer() == card.Allow {
		_, err := s.Settings.UpdateSetting(rpc.WithPrincipal(ctx, rpc.Owner), change) // The owner has allowed it.
		refusal, refused := fault.As(err)
		switch {
		case err == nil:
			outcome = "I allowed your change of " + change.GetFeatureId() + ", and it has been made."
		case refused && refusal.Code != rpc.CodeUnavailable:
			outcome = "I allowed your change of " + change.GetFeatureId() + ", but it failed. " + refusal.Error()
		default:
			return err
		}
	}
	return s.Cards.Log.Write(ctx, func(tx *changelog.Tx) error {
		err := tx.Exec(ctx, `DELETE FROM held_changes WHERE card_id = ?`, asked.GetId())
		if err != nil || asked.GetStatus() == pb.CardStatus_CARD_STATUS_WITHDRAWN {
			return err
		}
		return s.Cards.Tell(ctx, tx, asked, outcome)
	})
}
