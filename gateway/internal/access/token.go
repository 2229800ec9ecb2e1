package access

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"bellteam/internal/fault"
	"bellteam/internal/settings"
)

const (
	// CodeUnauthorized is the fault of a request that lacks a valid Access token.
	CodeUnauthorized = "UNAUTHORIZED"
	// TokenHeader is where Cloudflare puts the token. Its cookie need not reach us, and is not read.
	TokenHeader = "Cf-Access-Jwt-Assertion"

	maxTokenBytes = 16 << 10
	// clockSkew is how far in the future a token may begin. Its expiry has no leeway.
	clockSkew = time.Minute
)

var errOff = errors.New("no token counts while Cloudflare Access is off")

// Tokens verifies the tokens of Cloudflare Access, by the settings as they are at each request.
type Tokens struct {
	Settings settings.File
	Client   *http.Client

	mu   sync.Mutex // Guards keys.
	keys *keySet
}

// verify gives the time at which a valid token expires. A nil Tokens stands for Access being off.
func (t *Tokens) verify(ctx context.Context, token string) (time.Time, error) {
	if t == nil {
		return time.Time{}, errOff
	}
	feature, err := t.Settings.Get(settings.Cloudflare)
	switch {
	case err != nil, feature.Problem != nil:
		return refuse("The settings of Cloudflare Access cannot be used. Open BellTeam from your own network to see why.")
	case !feature.Enabled:
		return time.Time{}, errOff
	case token == "", len(token) > maxTokenBytes:
		return refuse("Sign in through Cloudflare Access.")
	}

	issuer := "https://" + strings.ToLower(feature.Values["teamDomain"])
	signature := &signatureCheck{keys: t.keysOf(issuer)}
	// The audience is checked below, where a wrong one gets a sentence of its own.
	login, err := oidc.NewVerifier(issuer, signature, &oidc.Config{SkipClientIDCheck: true}).Verify(ctx, token)
	expired, isExpired := errors.AsType[*oidc.TokenExpiredError](err)
	switch {
	case errors.Is(signature.keyErr, errNoKeys):
		return refuse("The server cannot get Cloudflare's keys, so it lets nobody in from outside. Its log says why.")
	case isExpired && !expired.Expiry.IsZero():
		return refuse("The login has expired. Sign in again.")
	case err != nil, len(login.Audience) == 0, !hasBegun(login):
		return refuse("The Access token is not valid. Sign in again.")
	case !slices.Contains(login.Audience, feature.Values["audience"]):
		return refuse("The login is for another application. Check the audience tag in BellTeam's settings.")
	}
	return login.Expiry, nil
}

// hasBegun allows clockSkew, where the verifier allows five minutes.
func hasBegun(login *oidc.IDToken) bool {
	var claims struct{ Iat, Nbf float64 }
	return login.Claims(&claims) == nil && max(claims.Iat, claims.Nbf) <= float64(time.Now().Add(clockSkew).Unix())
}

func refuse(sentence string) (time.Time, error) {
	return time.Time{}, fault.Unauthenticated(CodeUnauthorized, "%s", sentence)
}

// keysOf forgets the keys of any other team.
func (t *Tokens) keysOf(issuer string) *keySet {
	t.mu.Lock()
	defer t.mu.Unlock()
	if address := issuer + "/cdn-cgi/access/certs"; t.keys == nil || t.keys.address != address {
		t.keys = newKeySet(t.Client, address)
	}
	return t.keys
}
