// Package quota counts what each account has done lately. The counts are in the database, so a restart forgets
// none, and a transaction that fails has cost nothing.
package quota

import (
	"cmp"
	"context"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
)

// A Rate allows each account Limit of something within any Span.
type Rate struct {
	// Name is stored with each count.
	Name  string
	Limit int64
	// Span is at most a week, after which Prune forgets.
	Span time.Duration
	// Reason begins a refusal.
	Reason string
}

// In gives the same rate, counted for one room alone.
func (r Rate) In(roomID string) Rate {
	r.Name += " " + roomID
	return r
}

// Check refuses an amount that the account has not left. It counts nothing.
func (r Rate) Check(ctx context.Context, db sqlite.Querier, accountID string, amount int64) error {
	now := time.Now()
	var used, oldest int64
	// What lies in the future was counted under a wrong clock, and must not lock the account out until then.
	err := db.QueryRowContext(ctx, `SELECT coalesce(sum(amount), 0), coalesce(min(at), ?4) FROM quota_uses
		WHERE account_id = ?1 AND name = ?2 AND at > ?3 AND at <= ?4`,
		accountID, r.Name, now.Add(-r.Span).UnixMilli(), now.UnixMilli()).Scan(&used, &oldest)
	if err == nil && used+amount > r.Limit {
		return fault.RateLimited(time.UnixMilli(oldest).Add(r.Span).Sub(now), r.Reason)
	}
	return err
}

// Take counts one use, or refuses it.
func (r Rate) Take(ctx context.Context, tx *changelog.Tx, accountID string) error {
	return r.Spend(ctx, tx, accountID, 1)
}

// Spend counts an amount, or refuses it.
func (r Rate) Spend(ctx context.Context, tx *changelog.Tx, accountID string, amount int64) error {
	if err := r.Check(ctx, tx, accountID, amount); err != nil {
		return err
	}
	now := time.Now()
	return cmp.Or(
		tx.Exec(ctx, `DELETE FROM quota_uses WHERE account_id = ? AND name = ? AND at <= ?`,
			accountID, r.Name, now.Add(-r.Span).UnixMilli()),
		tx.Exec(ctx, `INSERT INTO quota_uses VALUES (?, ?, ?, ?)`, accountID, r.Name, now.UnixMilli(), amount),
	)
}

// Prune forgets the counts from before a time.
func Prune(ctx context.Context, tx *changelog.Tx, before time.Time) error {
	return tx.Exec(ctx, `DELETE FROM quota_uses WHERE at < ?`, before.UnixMilli())
}
