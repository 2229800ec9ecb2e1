package control

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/driver"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

func readSubscription(ctx context.Context, db sqlite.Querier, harness string) (*pb.Subscription, error) {
	found, err := sqlite.First(sqlite.All(ctx, db, sqlite.Message[pb.Subscription],
		`SELECT subscription FROM subscriptions WHERE harness = ?`, harness))
	return cmp.Or(found, &pb.Subscription{Harness: harness}), err
}

func saveSubscription(ctx context.Context, tx *changelog.Tx, subscription *pb.Subscription) error {
	tx.Changed(delivery.ControlChange, "")
	return tx.Exec(ctx, `REPLACE INTO subscriptions (harness, subscription) VALUES (?, ?)`,
		subscription.GetHarness(), sqlite.Proto{Message: subscription})
}

// limitsOf gives all of a subscription's limits in one form. The whole plan's names no model, and comes first.
func limitsOf(subscription *pb.Subscription) []*pb.ModelLimit {
	var limits []*pb.ModelLimit
	if until := subscription.GetLimitedUntil(); until != nil {
		limits = append(limits, &pb.ModelLimit{LimitedUntil: until, ResetUnknown: subscription.GetResetUnknown()})
	}
	return append(limits, subscription.GetModelLimits()...)
}

// setLimits is the reverse of limitsOf.
func setLimits(subscription *pb.Subscription, limits []*pb.ModelLimit) {
	subscription.LimitedUntil, subscription.ResetUnknown, subscription.ModelLimits = nil, false, nil
	for _, limit := range limits {
		if limit.GetModel() == "" {
			subscription.LimitedUntil, subscription.ResetUnknown = limit.GetLimitedUntil(), limit.GetResetUnknown()
		} else {
			subscription.ModelLimits = append(subscription.ModelLimits, limit)
		}
	}
}

func hasReset(limit *pb.ModelLimit) bool { return !limit.GetLimitedUntil().AsTime().After(time.Now()) }

// covers reports whether a limit applies to a bot that has this setting for its model. The family "opus"
// covers "opus[1m]" and "claude-opus-5-6". What the default stands for is known only once it has met the limit.
func covers(limit *pb.ModelLimit, setting string) bool {
	if limit.GetModel() == "" || slices.Contains(limit.GetAliases(), setting) {
		return true
	}
	setting = strings.ToLower(setting)
	words := strings.FieldsFunc(setting, func(r rune) bool { return r < 'a' || r > 'z' })
	return setting == limit.GetModel() || slices.Contains(words, limit.GetModel())
}

// noteWindows keeps a turn's report. A window that has reset and is not reported again may be one of an earlier plan.
func noteWindows(subscription *pb.Subscription, reported []*pb.UsageWindow) {
	if len(reported) == 0 {
		return
	}
	current := slices.DeleteFunc(subscription.GetWindows(), func(window *pb.UsageWindow) bool {
		return window.GetResetsAt() != nil && window.GetResetsAt().AsTime().Before(time.Now())
	})
	subscription.Windows = driver.MergeWindows(current, reported)
}
