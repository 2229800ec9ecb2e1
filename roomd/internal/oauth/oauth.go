// Package oauth is the state and the rules of the OAuth 2.1 server. A person's consent makes a connection between
// their account and a client. The connection's code, and then each of its refresh tokens, can be spent once.
package oauth

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"bellteam/internal/store/changelog"
	"bellteam/internal/throttle"
)

const (
	codeLife    = 5 * time.Minute
	accessLife  = time.Hour
	refreshLife = 30 * 24 * time.Hour
	// clientLife is how long a registration lasts after its last use.
	clientLife = 90 * 24 * time.Hour
)

// Service serves OAuthService.
type Service struct {
	log *changelog.Log
	// issuer is the public door's URL.
	issuer    string
	documents *http.Client
	fetches   throttle.Window
}

// New takes the public door's URL.
func New(log *changelog.Log, issuer string) *Service {
	return &Service{
		log:       log,
		issuer:    issuer,
		documents: newDocumentClient(),
		fetches:   throttle.Window{Limit: 60, Span: 10 * time.Minute, Reason: "This account has looked up too many clients."},
	}
}

// Prune removes the connections, tokens and registrations that had run out by now.
func Prune(ctx context.Context, tx *changelog.Tx, now time.Time) error {
	return cmp.Or(
		end(ctx, tx, `expires_at < ?`, now.UnixMilli()),
		tx.Exec(ctx, `DELETE FROM oauth_access_tokens WHERE expires_at < ?`, now.UnixMilli()),
		tx.Exec(ctx, `DELETE FROM oauth_clients WHERE used_at < ? AND `+isUnconnected, now.Add(-clientLife).UnixMilli()),
	)
}
