package account

import (
	"context"
	"crypto/sha256"
	"time"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
)

// A CredentialKind is a way in which an account proves itself.
type CredentialKind string

// Key is the credential that the owner hands out.
const Key CredentialKind = "key"

// hash is all that is stored of a secret. Secrets are random, so they need no slow hash.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// AddCredential gives an account one more secret.
func AddCredential(ctx context.Context, tx *changelog.Tx, accountID string, kind CredentialKind, secret string) error {
	return tx.Exec(ctx, `INSERT INTO credentials VALUES (?, ?, ?, ?)`, hash(secret), accountID, kind, time.Now().UnixMilli())
}

func removeCredentials(ctx context.Context, tx *changelog.Tx, accountID string) error {
	return tx.Exec(ctx, `DELETE FROM credentials WHERE account_id = ?`, accountID)
}

// Authenticate gives the account that has a secret, or ErrKeyInvalid.
func Authenticate(ctx context.Context, db sqlite.Querier, kind CredentialKind, secret string) (*gp.Account, error) {
	return one(ctx, db, `id = (SELECT account_id FROM credentials WHERE hash = ? AND kind = ?)`, hash(secret), kind)
}
