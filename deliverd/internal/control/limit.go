package control

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/notice"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeUsageLimit = "USAGE_LIMIT"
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

func limitTopic(harness string) string { return "usage-limit/" + harness }

func readSubscription(ctx context.Context, db sqlite.Querier, harness string) (*pb.Subscription, error) {
	found := &pb.Subscription{Harness: harness}
	err := db.QueryRowContext(ctx, `SELECT subscription FROM subscriptions WHERE harness = ?`, harness).Scan(sqlite.Proto{Message: found})
	if errors.Is(err, sql.ErrNoRows) {
		return found, nil
	}
	return found, err
}

func saveSubscription(ctx context.Context, tx *changelog.Tx, subscription *pb.Subscription) error {
	tx.Changed(delivery.ControlChange, "")
	_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO subscriptions (harness, subscription) VALUES (?, ?)`,
		subscription.GetHarness(), sqlite.Proto{Message: subscription})
	return err
}

func isLimited(subscription *pb.Subscription) bool {
	return subscription.GetLimitedUntil().AsTime().After(time.Now())
}

func (s Gate) usageLimit(ctx context.Context, _ *pb.Control, next delivery.Candidate) (*delivery.Hold, error) {
	subscription, err := readSubscription(ctx, s.Log, next.Bot.GetProfile().GetHarness())
	if err != nil || subscription.GetLimitedUntil() == nil {
		return nil, err
	}
	held := wait(codeUsageLimit, "%s", describeLimit(subscription, s.Owner.Location()))
	held.Key = limitTopic(subscription.GetHarness())
	switch held.Until = subscription.GetLimitedUntil().AsTime(); {
	case next.GetCause() == pb.Cause_CAUSE_CARRY_ON:
	case subscription.GetResetUnknown():
		held.Until = held.Until.Add(blindTrial)
	default:
		held.Until = held.Until.Add(trial)
	}
	if time.Now().After(held.Until) {
		return nil, nil
	}
	return held, nil
}

func describeLimit(subscription *pb.Subscription, zone *time.Location) string {
	then := "goes on by itself"
	if subscription.GetResetUnknown() {
		then = "is tried again"
	}
	return fmt.Sprintf("The %s CLI has reached its usage limit. Its bots' work waits, and %s at %s.",
		subscription.GetHarness(), then, subscription.GetLimitedUntil().AsTime().In(zone).Format("2006-01-02 15:04 MST"))
}

// TurnEnded keeps what the CLI has said of its plan. At a limit it tells the owner, and queues one
// request for the bot to carry on.
func (s Gate) TurnEnded(ctx context.Context, tx *changelog.Tx, turn delivery.Turn) error {
	before, err := readSubscription(ctx, tx, turn.Harness)
	if err != nil {
		return err
	}
	subscription := proto.CloneOf(before)
	if len(turn.GetWindows()) > 0 {
		subscription.Windows = turn.GetWindows()
	}
	switch limit := turn.GetUsageLimit(); {
	case limit != nil:
		if err = s.noteLimit(ctx, tx, subscription, limit.GetResetsAt()); err == nil {
			err = askToCarryOn(ctx, tx, turn)
		}
	case turn.GetFailure() == nil && subscription.GetLimitedUntil() != nil && !isLimited(subscription):
		subscription.LimitedUntil, subscription.ResetUnknown = nil, false
		err = notice.Resolve(ctx, tx, limitTopic(turn.Harness))
	}
	if err != nil || proto.Equal(before, subscription) {
		return err
	}
	return saveSubscription(ctx, tx, subscription)
}

// noteLimit sets when the wait ends, and tells the owner. A limit that follows a reset is news if it has
// a time of its own. Without one, it is the same limit, tried again.
func (s Gate) noteLimit(ctx context.Context, tx *changelog.Tx, subscription *pb.Subscription, resetsAt *timestamppb.Timestamp) error {
	told := &pb.Notice{Topic: limitTopic(subscription.GetHarness()), Code: codeUsageLimit}
	if !resetsAt.AsTime().After(time.Now()) {
		if !isLimited(subscription) {
			earlier, err := notice.On(ctx, tx, told.GetTopic())
			if err != nil {
				return err
			}
			lasted := time.Since(cmp.Or(earlier.GetAt(), timestamppb.Now()).AsTime())
			subscription.ResetUnknown = true
			subscription.LimitedUntil = timestamppb.New(time.Now().Add(min(max(lasted, shortestWait), longestWait)))
		}
		told.Message = fmt.Sprintf("The %s CLI has reached its usage limit, and gave no reset time. Its bots' work waits, and it is tried again every %.0f to %.0f minutes.",
			subscription.GetHarness(), shortestWait.Minutes(), longestWait.Minutes())
		return notice.Post(ctx, tx, told)
	}
	if !isLimited(subscription) {
		if err := notice.Resolve(ctx, tx, told.GetTopic()); err != nil {
			return err
		}
	}
	subscription.LimitedUntil, subscription.ResetUnknown = resetsAt, false
	told.Message = describeLimit(subscription, s.Owner.Location())
	return notice.Post(ctx, tx, told)
}

func askToCarryOn(ctx context.Context, tx *changelog.Tx, turn delivery.Turn) error {
	asked, err := delivery.HasOpen(ctx, tx, turn.SeatID, pb.Cause_CAUSE_CARRY_ON)
	if err != nil || asked {
		return err
	}
	return delivery.Prompt(ctx, tx, &pb.Delivery{Id: uuid.NewString(), BotId: turn.BotID, SeatId: turn.SeatID, ChainId: turn.ChainID, Cause: pb.Cause_CAUSE_CARRY_ON}, carryOn)
}

// LiftUsageLimit ends the wait for a CLI's limit.
func (s Service) LiftUsageLimit(ctx context.Context, request *pb.LiftUsageLimitRequest) (*pb.LiftUsageLimitResponse, error) {
	return &pb.LiftUsageLimitResponse{}, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		subscription, err := readSubscription(ctx, tx, request.GetHarness())
		if err != nil || subscription.GetLimitedUntil() == nil {
			return err
		}
		if err := notice.Resolve(ctx, tx, limitTopic(request.GetHarness())); err != nil {
			return err
		}
		subscription.LimitedUntil, subscription.ResetUnknown = nil, false
		return saveSubscription(ctx, tx, subscription)
	})
}
