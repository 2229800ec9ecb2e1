package oauth

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/roomd/internal/account"
)

// A connection is one consent. The migration says what its columns hold.
type connection struct {
	id, accountID, clientID, clientName string
	redirect, resource, challenge       string
	nextHash, spentHash                 []byte
	spentRequest                        string
	expiresAt                           int64
}

func connections(ctx context.Context, db sqlite.Querier, condition string, args ...any) ([]*connection, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (*connection, error) {
		c := new(connection)
		return c, rows.Scan(&c.id, &c.accountID, &c.clientID, &c.clientName, &c.redirect, &c.resource, &c.challenge,
			&c.nextHash, &c.spentHash, &c.spentRequest, &c.expiresAt)
	}, `
		SELECT id, account_id, client_id, client_name, redirect_uri, resource, challenge, next_hash, spent_hash, spent_request, expires_at
		FROM oauth_connections WHERE `+condition, args...)
}

// credential is the connection as its account lists it. A client may call itself anything, so the name also says
// where its code went.
func (c *connection) credential() account.Credential {
	client := identify(c.clientID, c.clientName, c.redirect)
	place := client.GetRedirectHost()
	if client.GetLocal() {
		place = "localhost"
	}
	return account.Credential{ID: c.id, AccountID: c.accountID, Kind: account.Client, Name: fmt.Sprintf("%s (%s)", client.GetName(), place)}
}

// end removes connections, with their tokens and the calls that are open with those.
func end(ctx context.Context, tx *changelog.Tx, condition string, args ...any) error {
	ending, err := connections(ctx, tx, condition, args...)
	for _, c := range ending {
		err = cmp.Or(err,
			tx.Exec(ctx, `DELETE FROM oauth_connections WHERE id = ?`, c.id),
			account.RemoveCredential(ctx, tx, c.accountID, c.id))
	}
	return err
}
