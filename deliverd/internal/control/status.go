package control

import (
	"context"

	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// LimitOf gives the usage limit that a bot with this profile waits for longest, or nil.
func LimitOf(ctx context.Context, db sqlite.Querier, profile *pb.BotProfile) (longest *pb.ModelLimit, err error) {
	subscription, err := readSubscription(ctx, db, profile.GetHarness())
	for _, limit := range limitsOf(subscription) {
		isLonger := limit.GetLimitedUntil().AsTime().After(longest.GetLimitedUntil().AsTime())
		if isLonger && covers(limit, profile.GetModel()) && !hasReset(limit) {
			longest = limit
		}
	}
	return longest, err
}
