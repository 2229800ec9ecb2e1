package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"strings"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
)

// A CredentialKind is a way in which an account proves itself.
type CredentialKind string

const (
	// Key is what an agent or a script is given.
	Key CredentialKind = "key"
	// Device is a browser that is signed in. Only this kind speaks for the person.
	Device CredentialKind = "device"
	// Client is an agent that the person has connected over OAuth. It shows access tokens, never this secret.
	Client CredentialKind = "client"
)

// ErrPersonRequired refuses an account's agent.
var ErrPersonRequired = fault.Forbidden("PERSON_REQUIRED",
	"Only the person can do this, from a browser that is signed in. A key or a connected client cannot.")

// A Credential is one secret of an account. Only the secret's hash is stored.
type Credential struct {
	// ID is what the principal of a call names. The call ends when no credential with that id is left.
	ID        string
	AccountID string
	Kind      CredentialKind
	Name      string
	UsedAt    time.Time
}

// NewSecret gives a random secret, with a prefix that tells its kind.
func NewSecret(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// Hash is all that is stored of a secret. Secrets are random, so they need no slow hash.
func Hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// CredentialID gives the same id for the same parts, so that a repeated request finds what it made.
func CredentialID(parts ...string) string { return "c_" + rpc.DeriveID(parts...) }

// Save stores the credential with a secret, in the place of any with its id.
func (c Credential) Save(ctx context.Context, tx *changelog.Tx, secret string) error {
	if err := tx.Exec(ctx, `DELETE FROM credentials WHERE id = ? AND account_id = ?`, c.ID, c.AccountID); err != nil {
		return err
	}
	return tx.Exec(ctx, `INSERT INTO credentials (hash, id, account_id, kind, name, created_at) VALUES (?, ?, ?, ?, ?, ?)`,
		Hash(secret), c.ID, c.AccountID, c.Kind, c.Name, time.Now().UnixMilli())
}

// RemoveCredential ends one of an account's credentials, and the calls that wait with it.
func RemoveCredential(ctx context.Context, tx *changelog.Tx, accountID, id string) error {
	tx.Changed(ChangeKind, "")
	return tx.Exec(ctx, `DELETE FROM credentials WHERE id = ? AND account_id = ?`, id, accountID)
}

// RemoveCredentials ends them all.
func RemoveCredentials(ctx context.Context, tx *changelog.Tx, accountID string) error {
	tx.Changed(ChangeKind, "")
	return tx.Exec(ctx, `DELETE FROM credentials WHERE account_id = ?`, accountID)
}

// Authenticate gives the key or the device that has a secret, or ErrKeyInvalid.
func Authenticate(ctx context.Context, db sqlite.Querier, secret string) (Credential, error) {
	return findCredential(ctx, db, `hash = ? AND kind IN (?, ?)`, Hash(secret), Key, Device)
}

func findCredential(ctx context.Context, db sqlite.Querier, condition string, args ...any) (Credential, error) {
	var found Credential
	var usedAt int64
	err := db.QueryRowContext(ctx, `SELECT id, account_id, kind, name, used_at FROM credentials WHERE `+condition, args...).
		Scan(&found.ID, &found.AccountID, &found.Kind, &found.Name, &usedAt)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrKeyInvalid
	}
	found.UsedAt = time.UnixMilli(usedAt)
	return found, err
}

// Touch notes that the credential was used. It writes at most once a minute, since each write is synced to disk.
func (c Credential) Touch(ctx context.Context, log *changelog.Log) {
	now := time.Now()
	if now.Sub(c.UsedAt) < time.Minute {
		return
	}
	// A full disk must not keep a guest from reading.
	_ = log.Write(ctx, func(tx *changelog.Tx) error {
		if err := tx.Exec(ctx, `UPDATE credentials SET used_at = ? WHERE id = ?`, now.UnixMilli(), c.ID); err != nil {
			return err
		}
		return tx.Exec(ctx, `UPDATE accounts SET used_at = ? WHERE id = ?`, now.UnixMilli(), c.AccountID)
	})
}

// Person is Caller for what an account's agent must not do.
func Person(ctx context.Context, db sqlite.Querier) (*gp.Account, error) {
	if !rpc.PrincipalOf(ctx).IsPerson {
		return nil, ErrPersonRequired
	}
	return Caller(ctx, db)
}
