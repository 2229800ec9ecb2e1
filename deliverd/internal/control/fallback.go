package control

import (
	"context"
	"slices"

	"bellteam/deliverd/internal/harness/catalog"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// LimitOn says whether an engine is at a limit that has not reset. If so, continueOn is the CLI that the owner has
// chosen for its bots meanwhile, or "".
func (Gate) LimitOn(ctx context.Context, db sqlite.Querier, engine *pb.Engine) (limited bool, continueOn string, err error) {
	subscription, err := readSubscription(ctx, db, engine.GetHarness())
	holds := func(limit *pb.ModelLimit) bool { return covers(limit, engine.GetModel()) && !hasReset(limit) }
	if err != nil || !slices.ContainsFunc(limitsOf(subscription), holds) {
		return false, "", err
	}
	return true, subscription.GetContinueOn(), nil
}

// ContinueElsewhere changes no bot, so each one returns to its own CLI at the reset.
func (s Service) ContinueElsewhere(
	ctx context.Context, request *pb.ContinueElsewhereRequest,
) (*pb.ContinueElsewhereResponse, error) {
	if _, err := catalog.Find(request.GetOn()); err != nil || request.GetOn() == request.GetHarness() {
		return nil, fault.Invalid("USAGE_CONTINUE_INVALID", "on must be the id of another CLI, such as claude or codex.")
	}
	return &pb.ContinueElsewhereResponse{}, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		subscription, err := readSubscription(ctx, tx, request.GetHarness())
		if err != nil {
			return err
		}
		if len(limitsOf(subscription)) == 0 {
			return fault.NotFound("USAGE_LIMIT_NOT_FOUND", "That CLI is not at a limit, so no bot waits for it.")
		}
		subscription.ContinueOn = request.GetOn()
		return saveSubscription(ctx, tx, subscription)
	})
}

// forgetOldChoice ends the owner's choice of another CLI when a new limit follows those that it was made for. A limit
// without a time is the same one, tried again.
func forgetOldChoice(subscription *pb.Subscription, met *pb.UsageLimit) {
	stands := func(limit *pb.ModelLimit) bool { return !hasReset(limit) }
	if met.GetResetsAt() != nil && !slices.ContainsFunc(limitsOf(subscription), stands) {
		subscription.ContinueOn = ""
	}
}
