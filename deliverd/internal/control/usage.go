package control

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/owner"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	defaultDays = 30
	maxDays     = 366
)

// GetUsage sums up the turns of the last days.
func (s Service) GetUsage(ctx context.Context, request *pb.GetUsageRequest) (response *pb.GetUsageResponse, err error) {
	days := int(cmp.Or(request.GetDays(), defaultDays))
	if days < 1 || days > maxDays {
		return nil, fault.Invalid("USAGE_DAYS_INVALID", "days must be from 1 to %d.", maxDays)
	}
	today := s.today()
	from := today.AddDate(0, 0, 1-days)
	response = &pb.GetUsageResponse{From: from.Format(time.DateOnly), To: today.Format(time.DateOnly)}
	for day := range days {
		rows, err := s.usageOn(ctx, from.AddDate(0, 0, day))
		if err != nil {
			return nil, err
		}
		response.Rows = append(response.Rows, rows...)
	}
	response.Subscriptions, err = sqlite.All(ctx, s.Log, sqlite.Message[pb.Subscription], `SELECT subscription FROM subscriptions ORDER BY harness`)
	if err != nil {
		return nil, err
	}
	for _, subscription := range response.GetSubscriptions() {
		if !isLimited(subscription) {
			subscription.LimitedUntil = nil
		}
	}
	response.Allowances, err = s.allowances(ctx, "")
	return response, err
}

func (s Service) usageOn(ctx context.Context, day time.Time) ([]*pb.UsageRow, error) {
	return sqlite.All(ctx, s.Log, func(rows *sql.Rows) (*pb.UsageRow, error) {
		usage := new(pb.Usage)
		row := &pb.UsageRow{Day: day.Format(time.DateOnly), Usage: usage}
		var cause string
		err := rows.Scan(&row.BotId, &cause, &row.Turns, &usage.InputTokens, &usage.CachedInputTokens, &usage.OutputTokens, &usage.CostUsd)
		row.Cause = wire.Parse[pb.Cause](cause)
		return row, err
	}, `SELECT bot_id, cause, count(*), sum(input_tokens), sum(cached_input_tokens), sum(output_tokens), sum(cost_usd)
		FROM turns WHERE ended_at >= ? AND ended_at < ? GROUP BY bot_id, cause ORDER BY bot_id, cause`,
		day.UnixMilli(), day.AddDate(0, 0, 1).UnixMilli())
}

// allowances gives one bot's, if it has one, or everyone's for "". A turn that a usage limit has refused is
// not counted, or the tries of a long one would leave nothing for after its reset.
func (s Service) allowances(ctx context.Context, botID string) ([]*pb.Allowance, error) {
	return sqlite.All(ctx, s.Log, func(rows *sql.Rows) (*pb.Allowance, error) {
		a := new(pb.Allowance)
		return a, rows.Scan(&a.BotId, &a.DailyTurns, &a.UsedToday)
	}, `SELECT bot_id, daily_turns, (SELECT count(*) FROM turns WHERE ended_at >= ? AND turns.bot_id = allowances.bot_id AND failure_code != ?)
		FROM allowances WHERE ? IN ('', bot_id) ORDER BY bot_id`, s.today().UnixMilli(), driver.CodeRateLimited, botID)
}

func (s Service) allowance(ctx context.Context, _ *pb.Control, next delivery.Candidate) (*delivery.Hold, error) {
	if next.SenderID == owner.ID {
		return nil, nil
	}
	own, err := s.allowances(ctx, next.GetBotId())
	if err != nil || len(own) == 0 {
		return nil, err
	}
	// Turns under way count, also the one that this message would join: the CLI may give it a turn of its own.
	var underWay int32
	err = s.Log.QueryRowContext(ctx, `SELECT count(*) FROM (`+seatsAtWork+`) WHERE bot_id = ?2`, admitted(next), next.GetBotId()).Scan(&underWay)
	if err != nil || own[0].GetUsedToday()+underWay < own[0].GetDailyTurns() {
		return nil, err
	}
	held := wait("ALLOWANCE_SPENT", "This bot has had its %d turns for today. The message goes tomorrow, or when the owner raises its allowance.", own[0].GetDailyTurns())
	held.Until = s.today().AddDate(0, 0, 1)
	return held, nil
}

// SetAllowance sets or removes a bot's allowance.
func (s Service) SetAllowance(ctx context.Context, request *pb.SetAllowanceRequest) (*pb.SetAllowanceResponse, error) {
	id, turns := request.GetBotId(), request.GetDailyTurns()
	if _, err := s.Bots.Get(ctx, id); err != nil {
		return nil, err
	}
	if request.DailyTurns == nil || turns < 0 {
		return nil, fault.Invalid("ALLOWANCE_INVALID", "dailyTurns must be a number of turns, or 0 for no limit.")
	}
	err := s.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(delivery.ControlChange, "")
		statement := `INSERT OR REPLACE INTO allowances (bot_id, daily_turns) VALUES (?, ?)`
		if turns == 0 {
			statement = `DELETE FROM allowances WHERE bot_id = ? AND ? = 0`
		}
		_, err := tx.ExecContext(ctx, statement, id, turns)
		return err
	})
	if err != nil {
		return nil, err
	}
	set, err := s.allowances(ctx, id)
	return &pb.SetAllowanceResponse{Allowance: append(set, &pb.Allowance{BotId: id})[0]}, err
}
