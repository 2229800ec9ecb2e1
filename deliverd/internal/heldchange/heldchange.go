// Package heldchange keeps the changes of a setting that only the owner may make, from a bot's asking
// for one until the supervisor has it.
package heldchange

import (
	"context"
	"database/sql"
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
		_, err := tx.ExecContext(ctx, `INSERT INTO held_changes (card_id, bot_id, change) VALUES (?, ?, ?)`,
			asked.GetId(), asked.GetBotId(), sqlite.Proto{Message: request.GetChange()})
		return err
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

type held struct {
	card   *pb.Card
	change *pb.UpdateSettingRequest
}

func (s Service) settleClosed(ctx context.Context) error {
	closed, err := sqlite.All(ctx, s.Cards.Log, func(rows *sql.Rows) (held, error) {
		h := held{new(pb.Card), new(pb.UpdateSettingRequest)}
		return h, rows.Scan(sqlite.Proto{Message: h.card}, sqlite.Proto{Message: h.change})
	}, `SELECT card, change FROM held_changes CROSS JOIN cards ON cards.id = card_id WHERE NOT open ORDER BY position`)
	for _, h := range closed {
		err = errors.Join(err, s.settle(ctx, h))
	}
	return err
}

func (s Service) settle(ctx context.Context, h held) error {
	outcome := "I did not allow your change of " + h.change.GetFeatureId() + ". Do not try it another way."
	if h.card.GetAnswer() == card.Allow {
		_, err := s.Settings.UpdateSetting(rpc.WithPrincipal(ctx, rpc.Owner), h.change) // The owner has allowed it.
		refusal, refused := fault.As(err)
		switch {
		case err == nil:
			outcome = "I allowed your change of " + h.change.GetFeatureId() + ", and it has been made."
		case refused && refusal.Code != rpc.CodeUnavailable:
			outcome = "I allowed your change of " + h.change.GetFeatureId() + ", but it failed. " + refusal.Error()
		default:
			return err
		}
	}
	return s.Cards.Log.Write(ctx, func(tx *changelog.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM held_changes WHERE card_id = ?`, h.card.GetId())
		if err != nil || h.card.GetStatus() == pb.CardStatus_CARD_STATUS_WITHDRAWN {
			return err
		}
		return s.Cards.Tell(ctx, tx, h.card, outcome)
	})
}
