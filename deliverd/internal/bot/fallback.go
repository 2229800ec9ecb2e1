package bot

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// CodeFallbacksInvalid is the fault for a list of fallbacks that cannot be saved.
	CodeFallbacksInvalid = "BOT_FALLBACKS_INVALID"

	maxFallbacks = 5
	maxModel     = 200
)

// EngineOf gives the CLI and model that a profile names.
func EngineOf(profile *pb.BotProfile) *pb.Engine {
	return &pb.Engine{Harness: profile.GetHarness(), Model: profile.GetModel()}
}

// SameEngine reports whether both name one CLI and one setting for its model.
func SameEngine(a, b *pb.Engine) bool {
	return a.GetHarness() == b.GetHarness() && a.GetModel() == b.GetModel()
}

// Fallbacks gives a bot's fallbacks, and whether it asks before it acts. Unlike Get, it can be used in a transaction.
func (s *Store) Fallbacks(ctx context.Context, db sqlite.Querier, id string) (fallbacks []*pb.Engine, asks bool, err error) {
	stored, permissions := new(pb.Bot), leastPermissions
	err = db.QueryRowContext(ctx, `SELECT fallbacks, permissions FROM bots WHERE id = ?`, id).
		Scan(sqlite.Proto{Message: stored}, &permissions)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return stored.GetFallbacks(), s.parsePermissions(permissions) != pb.Permissions_PERMISSIONS_AUTO, err
}

// CheckFallbacks trims a list that is about to be saved for a bot, and checks it.
func (s Editor) CheckFallbacks(ctx context.Context, b *pb.Bot, fallbacks []*pb.Engine) error {
	if len(fallbacks) > maxFallbacks {
		return fault.Invalid(CodeFallbacksInvalid, "A bot can have at most %d fallbacks.", maxFallbacks)
	}
	for i, engine := range fallbacks {
		engine.Harness, engine.Model = strings.ToLower(strings.TrimSpace(engine.GetHarness())), strings.TrimSpace(engine.GetModel())
		isSame := func(other *pb.Engine) bool { return SameEngine(engine, other) }
		switch {
		case !layout.IsID(engine.GetHarness()):
			return fault.Invalid(CodeFallbacksInvalid, "Fallback %d needs a harness: the id of a CLI, such as claude or codex.", i+1)
		case !isSetting(engine.GetModel()) || len(engine.GetModel()) > maxModel:
			return fault.Invalid(CodeFallbacksInvalid,
				"The model of fallback %d must be a model's id, with no spaces, or empty for the CLI's default.", i+1)
		case slices.ContainsFunc(fallbacks[:i], isSame):
			return fault.Invalid(CodeFallbacksInvalid, "Fallback %d is in the list already.", i+1)
		case slices.ContainsFunc(b.GetFallbacks(), isSame):
			// It can stay, also when its agent has been removed.
			continue
		}
		err := s.CheckModel(ctx, nil, &pb.BotProfile{Harness: engine.GetHarness(), Model: engine.GetModel()})
		if fault.Is(err, "BOT_HARNESS_INVALID") {
			return fault.Invalid(CodeFallbacksInvalid, "Fallback %d: %s", i+1, fault.From(err).Message)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// SetFallbacks saves a list that CheckFallbacks has passed.
func (s *Store) SetFallbacks(ctx context.Context, id string, fallbacks []*pb.Engine) error {
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(ChangeKind, id)
		return tx.Exec(ctx, `INSERT INTO bots (id, permissions, fallbacks) VALUES (?1, ?2, ?3)
			ON CONFLICT (id) DO UPDATE SET fallbacks = ?3`, id, leastPermissions, sqlite.Proto{Message: &pb.Bot{Fallbacks: fallbacks}})
	})
}
