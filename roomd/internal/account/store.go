package account

import (
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
)

// All gives the accounts that are not revoked, by label.
func All(ctx context.Context, db sqlite.Querier) ([]*gp.Account, error) {
	return live(ctx, db, `ORDER BY label`)
}

// Create adds an account, unless there is or has been one with that id. Its inviter is empty for the owner.
func Create(ctx context.Context, tx *changelog.Tx, id, label, inviterID string) (isNew bool, err error) {
	tx.Changed(ChangeKind, "")
	return sqlite.Changed(tx.ExecContext(ctx, `INSERT INTO accounts (id, label, invited_by, created_at) VALUES (?, ?, ?, ?)
		ON CONFLICT (id) DO NOTHING`, id, label, inviterID, time.Now().UnixMilli()))
}

// Relabel stores a label that has been checked.
func Relabel(ctx context.Context, tx *changelog.Tx, id, label string) error {
	tx.Changed(ChangeKind, "")
	return tx.Exec(ctx, `UPDATE accounts SET label = ? WHERE id = ?`, label, id)
}

// InviterOf gives who has let an account in. It is empty for the owner.
func InviterOf(ctx context.Context, db sqlite.Querier, id string) (string, error) {
	return sqlite.One[string](ctx, db, `SELECT invited_by FROM accounts WHERE id = ?`, id)
}

// CountInvited gives how many accounts an inviter has let in since a time, those that have ended included.
func CountInvited(ctx context.Context, db sqlite.Querier, inviterID string, since time.Time) (int, error) {
	return sqlite.One[int](ctx, db, `SELECT count(*) FROM accounts WHERE invited_by = ? AND created_at > ?`, inviterID, since.UnixMilli())
}

// HasCredential reports whether an account has the credential with an id.
func HasCredential(ctx context.Context, db sqlite.Querier, accountID, id string) (bool, error) {
	return sqlite.One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM credentials WHERE id = ? AND account_id = ?)`, id, accountID)
}

// IsOnlyOwnersKey reports whether an account has the key that the owner made it with, and nobody has signed in to it.
// That key alone has no name.
func IsOnlyOwnersKey(ctx context.Context, db sqlite.Querier, accountID string) (bool, error) {
	return sqlite.One[bool](ctx, db, `SELECT coalesce(min(kind = ? AND name = ''), false) FROM credentials WHERE account_id = ?`,
		Key, accountID)
}

// Credentials lists an account's by their kind, the oldest first.
func Credentials(ctx context.Context, db sqlite.Querier, accountID string) (map[CredentialKind][]*gp.Credential, error) {
	byKind := map[CredentialKind][]*gp.Credential{}
	_, err := sqlite.All(ctx, db, func(rows *sql.Rows) (*gp.Credential, error) {
		c, kind, created, used := new(gp.Credential), Key, int64(0), int64(0)
		err := rows.Scan(&c.Id, &c.Name, &kind, &created, &used)
		c.CreatedAt, c.Current = timestamppb.New(time.UnixMilli(created)), c.GetId() == rpc.PrincipalOf(ctx).CredentialID
		if used != 0 {
			c.UsedAt = timestamppb.New(time.UnixMilli(used))
		}
		byKind[kind] = append(byKind[kind], c)
		return c, err
	}, `SELECT id, name, kind, created_at, used_at FROM credentials WHERE account_id = ? ORDER BY created_at`, accountID)
	return byKind, err
}

// TrimDevices keeps only as many of an account's devices as a limit allows: those that were used or added last.
func TrimDevices(ctx context.Context, tx *changelog.Tx, accountID string, limit int) error {
	tx.Changed(ChangeKind, "")
	return tx.Exec(ctx, `DELETE FROM credentials WHERE hash IN (SELECT hash FROM credentials WHERE account_id = ? AND kind = ?
		ORDER BY max(used_at, created_at) DESC, rowid DESC LIMIT -1 OFFSET ?)`, accountID, Device, limit)
}
