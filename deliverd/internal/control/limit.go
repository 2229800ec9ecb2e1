package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/notice"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeUsageLimit = "USAGE_LIMIT"
	limitPrefix    = "usage-limit/"
	// A limit whose CLI gives no time, or one that has passed, may be a minute's or a week's. So each wait
	// is as long as the limit has lasted, within these bounds.
	shortestWait, longestWait = 2 * time.Minute, 30 * time.Minute
	// trial is how long after a reset only the requests to carry on go, unless a turn succeeds. If the
	// limit still holds, they fail, and the work that has waited does not.
	trial = time.Minute
	// blindTrial takes its place where the limit gave no time. Gemini CLI retries such a refusal for
	// about four minutes before the turn fails.
	blindTrial = 5 * time.Minute
	carryOn    = "Your last turn was cut off by a usage limit, which has now reset. Carry on with what you were doing."
)

func limitTopic(harness string, limit *pb.ModelLimit) string {
	return strings.TrimSuffix(limitPrefix+harness+"/"+limit.GetModel(), "/")
}

func (s Gate) usageLimit(ctx context.Context, _ *pb.Control, next delivery.Candidate) (*delivery.Hold, error) {
	profile := next.Bot.GetProfile()
	subscription, err := readSubscription(ctx, s.Log, profile.GetHarness())
	if err != nil {
		return nil, err
	}
	for _, limit := range limitsOf(subscription) {
		until := endOfTrial(limit)
		// A bot that can go on elsewhere loses nothing if the limit still holds.
		hasFallback := len(next.Bot.GetFallbacks()) > 0 || subscription.GetContinueOn() != ""
		if next.GetCause() == pb.Cause_CAUSE_CARRY_ON || hasFallback {
			until = limit.GetLimitedUntil().AsTime()
		}
		if covers(limit, profile.GetModel()) && time.Now().Before(until) {
			held := wait(codeUsageLimit, "%s", describeLimit(profile.GetHarness(), limit, s.Owner.Location()))
			held.Key, held.Until = limitTopic(profile.GetHarness(), limit), until
			return held, nil
		}
	}
	return nil, nil
}

// limitStands reports whether the key of a hold is that of a usage limit which has not reset.
func (s Gate) limitStands(ctx context.Context, key string) (bool, error) {
	named, isLimit := strings.CutPrefix(key, limitPrefix)
	if !isLimit {
		return false, nil
	}
	harness, model, _ := strings.Cut(named, "/")
	subscription, err := readSubscription(ctx, s.Log, harness)
	stands := func(limit *pb.ModelLimit) bool { return limit.GetModel() == model && !hasReset(limit) }
	return slices.ContainsFunc(limitsOf(subscription), stands), err
}

func endOfTrial(limit *pb.ModelLimit) time.Time {
	if limit.GetResetUnknown() {
		return limit.GetLimitedUntil().AsTime().Add(blindTrial)
	}
	return limit.GetLimitedUntil().AsTime().Add(trial)
}

// nameLimit says what has been reached, and whose work waits for it.
func nameLimit(harness string, limit *pb.ModelLimit) (reached, work string) {
	reached = "The " + harness + " CLI has reached its usage limit"
	if limit.GetModel() == "" {
		return reached, "Its bots' work"
	}
	return reached + " for " + limit.GetModel(), "The work of that model's bots"
}

func describeLimit(harness string, limit *pb.ModelLimit, zone *time.Location) string {
	reached, work := nameLimit(harness, limit)
	then := "goes on by itself"
	if limit.GetResetUnknown() {
		then = "is tried again"
	}
	at := limit.GetLimitedUntil().AsTime().In(zone).Format("2006-01-02 15:04 MST")
	return fmt.Sprintf("%s. %s waits, and %s at %s.", reached, work, then, at)
}

// TurnEnded keeps what the CLI has said of its plan. At a limit it tells the owner, and queues one
// request for the bot to carry on, unless a fallback does.
func (s Gate) TurnEnded(ctx context.Context, tx *changelog.Tx, turn delivery.Turn) error {
	before, err := readSubscription(ctx, tx, turn.Harness)
	if err != nil {
		return err
	}
	subscription := proto.CloneOf(before)
	noteWindows(subscription, turn.GetWindows())
	switch {
	case turn.GetUsageLimit() != nil:
		forgetOldChoice(subscription, turn.GetUsageLimit())
		if err = s.noteLimit(ctx, tx, subscription, turn.GetUsageLimit(), turn.Model); err == nil && turn.LeavesWork() {
			err = askToCarryOn(ctx, tx, turn)
		}
	case turn.GetFailure() == nil:
		err = endLimits(ctx, tx, subscription, func(limit *pb.ModelLimit) bool {
			if covers(limit, turn.Model) {
				return hasReset(limit)
			}
			// Another model's success proves nothing, but no bot may be left to try this one.
			return time.Now().After(endOfTrial(limit))
		})
	}
	if err != nil || proto.Equal(before, subscription) {
		return err
	}
	return saveSubscription(ctx, tx, subscription)
}

// noteLimit adds or renews the limit that a bot has met with this setting for its model.
func (s Gate) noteLimit(
	ctx context.Context, tx *changelog.Tx, subscription *pb.Subscription, met *pb.UsageLimit, setting string,
) error {
	limits := limitsOf(subscription)
	limit := &pb.ModelLimit{Model: met.GetModel()}
	if at := slices.IndexFunc(limits, func(known *pb.ModelLimit) bool { return known.GetModel() == met.GetModel() }); at >= 0 {
		limit = limits[at]
	} else {
		limits = append(limits, limit)
	}
	if !covers(limit, setting) {
		limit.Aliases = append(limit.Aliases, setting)
	}
	err := s.setWait(ctx, tx, subscription.GetHarness(), limit, met.GetResetsAt())
	setLimits(subscription, limits)
	return err
}

// setWait sets when a limit's wait ends, and tells the owner. A limit that follows a reset is news if it has
// a time of its own. Without one, it is the same limit, tried again.
func (s Gate) setWait(
	ctx context.Context, tx *changelog.Tx, harness string, limit *pb.ModelLimit, resetsAt *timestamppb.Timestamp,
) error {
	told := &pb.Notice{Topic: limitTopic(harness, limit), Code: codeUsageLimit}
	if !resetsAt.AsTime().After(time.Now()) {
		if hasReset(limit) {
			earlier, err := notice.On(ctx, tx, told.GetTopic())
			if err != nil {
				return err
			}
			lasted := time.Since(cmp.Or(earlier.GetAt(), timestamppb.Now()).AsTime())
			limit.ResetUnknown = true
			limit.LimitedUntil = timestamppb.New(time.Now().Add(min(max(lasted, shortestWait), longestWait)))
		}
		reached, work := nameLimit(harness, limit)
		told.Message = fmt.Sprintf("%s, and gave no reset time. %s waits, and it is tried again every %.0f to %.0f minutes.",
			reached, work, shortestWait.Minutes(), longestWait.Minutes())
		return notice.Post(ctx, tx, told)
	}
	if hasReset(limit) {
		if err := notice.Resolve(ctx, tx, told.GetTopic()); err != nil {
			return err
		}
	}
	limit.LimitedUntil, limit.ResetUnknown = resetsAt, false
	told.Message = describeLimit(harness, limit, s.Owner.Location())
	return notice.Post(ctx, tx, told)
}

// endLimits removes the limits that are over, with their notices.
func endLimits(ctx context.Context, tx *changelog.Tx, subscription *pb.Subscription, isOver func(*pb.ModelLimit) bool) error {
	var kept []*pb.ModelLimit
	for _, limit := range limitsOf(subscription) {
		if !isOver(limit) {
			kept = append(kept, limit)
		} else if err := notice.Resolve(ctx, tx, limitTopic(subscription.GetHarness(), limit)); err != nil {
			return err
		}
	}
	setLimits(subscription, kept)
	if len(kept) == 0 {
		subscription.ContinueOn = ""
	}
	return nil
}

func askToCarryOn(ctx context.Context, tx *changelog.Tx, turn delivery.Turn) error {
	asked, err := delivery.HasOpen(ctx, tx, turn.SeatID, pb.Cause_CAUSE_CARRY_ON)
	if err != nil || asked {
		return err
	}
	return delivery.SendShown(ctx, tx, &pb.Delivery{
		Id:      uuid.NewString(),
		BotId:   turn.BotID,
		SeatId:  turn.SeatID,
		ChainId: turn.ChainID,
		Cause:   pb.Cause_CAUSE_CARRY_ON,
	}, carryOn)
}

// LiftUsageLimit ends the wait for all of a CLI's limits.
func (s Service) LiftUsageLimit(ctx context.Context, request *pb.LiftUsageLimitRequest) (*pb.LiftUsageLimitResponse, error) {
	return &pb.LiftUsageLimitResponse{}, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		subscription, err := readSubscription(ctx, tx, request.GetHarness())
		if err != nil || len(limitsOf(subscription)) == 0 {
			return err
		}
		if err := endLimits(ctx, tx, subscription, func(*pb.ModelLimit) bool { return true }); err != nil {
			return err
		}
		return saveSubscription(ctx, tx, subscription)
	})
}
