package oauth

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/network/resource"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
)

const (
	accessPrefix  = "qa_"
	refreshPrefix = "qr_"
	// maxAccessTokens is how many of a connection's access tokens work at once. Calls that are under way, and a
	// client's other processes, still hold an older one after a refresh.
	maxAccessTokens = 10

	codeInvalidGrant = "OAUTH_INVALID_GRANT"
)

var (
	errInvalidGrant = fault.Invalid(codeInvalidGrant, "This code or token is not valid, or does not belong with this request. Sign in again.")
	errReused       = fault.Invalid(codeInvalidGrant, "This code or token was used before, so its connection has been ended. Sign in again.")
)

// A refresh token is FAMILY.RANDOM. The family part stays the same, so a spent token is recognised for as long as its
// connection lasts, with no row of its own.
func familyOf(refreshToken string) string {
	family, _, _ := strings.Cut(refreshToken, ".")
	return family
}

// familyFor names the family that a code begins. A repeat gets the same, and nobody who has seen only the code can tell it.
func familyFor(request *gp.IssueTokensRequest) string {
	return fmt.Sprintf("%s%.16x", refreshPrefix, account.Hash(request.GetCode()+" "+request.GetCodeVerifier()))
}

// A grant is the code or the refresh token that a client wants to spend.
type grant struct {
	connection     *connection
	secret, family string
}

// findGrant gives the grant of a request that comes from the client that it was issued to.
func (s *Service) findGrant(ctx context.Context, db sqlite.Querier, request *gp.IssueTokensRequest) (g grant, err error) {
	switch request.GetGrantType() {
	case "authorization_code":
		g.secret, g.family = request.GetCode(), familyFor(request)
		g.connection, err = sqlite.First(connections(ctx, db, `code_hash = ?`, account.Hash(g.secret)))
		if g.connection != nil && !g.connection.wasAskedForBy(request) {
			return g, errInvalidGrant
		}
	case "refresh_token":
		g.secret, g.family = request.GetRefreshToken(), familyOf(request.GetRefreshToken())
		g.connection, err = sqlite.First(connections(ctx, db, `family_hash = ?`, account.Hash(g.family)))
	default:
		return g, fault.Invalid("OAUTH_UNSUPPORTED_GRANT_TYPE", "grant_type must be authorization_code or refresh_token.")
	}
	switch {
	case err != nil:
		return g, err
	case g.secret == "" || request.GetClientId() == "":
		return g, fault.Invalid("OAUTH_INVALID_REQUEST", "Send client_id, with code or refresh_token.")
	case g.connection == nil || g.connection.clientID != request.GetClientId() || time.Now().UnixMilli() >= g.connection.expiresAt:
		return g, errInvalidGrant
	case request.GetResource() != "" && resource.Named(s.issuer, request.GetResource()) != g.connection.resource:
		return g, fault.Invalid("OAUTH_INVALID_TARGET", "This grant is only for %s.", s.issuer+g.connection.resource)
	}
	if _, err = account.ByID(ctx, db, g.connection.accountID); errors.Is(err, account.ErrKeyInvalid) {
		return g, errInvalidGrant
	}
	return g, err
}

// wasAskedForBy checks PKCE. OAuth 2.1 lets a client leave the redirect out here.
func (c *connection) wasAskedForBy(request *gp.IssueTokensRequest) bool {
	return base64.RawURLEncoding.EncodeToString(account.Hash(request.GetCodeVerifier())) == c.challenge &&
		cmp.Or(request.GetRedirectUri(), c.redirect) == c.redirect
}

// isUnspent is also true when the request that spent the grant comes again, since its answer never left the server.
func (g grant) isUnspent(ctx context.Context) bool {
	c, shown := g.connection, account.Hash(g.secret)
	return bytes.Equal(shown, c.nextHash) || bytes.Equal(shown, c.spentHash) && c.spentRequest == rpc.RequestID(ctx)
}

func (s *Service) IssueTokens(ctx context.Context, request *gp.IssueTokensRequest) (*gp.IssueTokensResponse, error) {
	var issued *gp.IssueTokensResponse
	err := s.log.Write(ctx, func(tx *changelog.Tx) error {
		g, err := s.findGrant(ctx, tx, request)
		if err != nil {
			return err
		}
		if !g.isUnspent(ctx) {
			// Two parties have held it, and there is no telling which is the thief.
			slog.WarnContext(ctx, "a spent OAuth grant came again, so its connection ends", "account", g.connection.accountID)
			return end(ctx, tx, `id = ?`, g.connection.id)
		}
		issued, err = g.spend(ctx, tx)
		return err
	})
	if err == nil && issued == nil {
		return nil, errReused
	}
	return issued, err
}

func (g grant) spend(ctx context.Context, tx *changelog.Tx) (*gp.IssueTokensResponse, error) {
	if g.connection.spentHash == nil {
		if err := g.connection.credential().Save(ctx, tx, g.family); err != nil {
			return nil, err
		}
		tx.Changed(account.ChangeKind, "")
	}
	id, now := g.connection.id, time.Now()
	issued := &gp.IssueTokensResponse{
		AccessToken:  account.NewSecret(accessPrefix),
		TokenType:    "Bearer",
		ExpiresIn:    int32(accessLife / time.Second),
		RefreshToken: account.NewSecret(g.family + "."),
		Scope:        resource.Scope,
	}
	return issued, cmp.Or(
		tx.Exec(ctx, `
			UPDATE oauth_connections SET family_hash = ?, next_hash = ?, expires_at = ?, spent_hash = ?, spent_request = ? WHERE id = ?`,
			account.Hash(g.family), account.Hash(issued.GetRefreshToken()), now.Add(refreshLife).UnixMilli(),
			account.Hash(g.secret), rpc.RequestID(ctx), id),
		tx.Exec(ctx, `UPDATE oauth_clients SET used_at = ? WHERE id = ?`, now.UnixMilli(), g.connection.clientID),
		tx.Exec(ctx, `INSERT INTO oauth_access_tokens VALUES (?, ?, ?)`, account.Hash(issued.GetAccessToken()), id, now.Add(accessLife).UnixMilli()),
		tx.Exec(ctx, `
			DELETE FROM oauth_access_tokens
			WHERE rowid IN (SELECT rowid FROM oauth_access_tokens WHERE connection_id = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
			id, maxAccessTokens),
	)
}

func (s *Service) SurrenderToken(ctx context.Context, request *gp.SurrenderTokenRequest) (*gp.SurrenderTokenResponse, error) {
	return new(gp.SurrenderTokenResponse), s.log.Write(ctx, func(tx *changelog.Tx) error {
		return end(ctx, tx, `family_hash = ? OR id = (SELECT connection_id FROM oauth_access_tokens WHERE hash = ?)`,
			account.Hash(familyOf(request.GetToken())), account.Hash(request.GetToken()))
	})
}

// CredentialOf gives the id of the credential that an access token stands for, or "" if the token is not valid for
// the resource. An empty resource stands for any.
func CredentialOf(ctx context.Context, db sqlite.Querier, token, resource string) (string, error) {
	return sqlite.First(sqlite.All(ctx, db, sqlite.Column[string], `
		SELECT id FROM oauth_access_tokens AS token JOIN oauth_connections ON id = connection_id
		WHERE hash = ? AND token.expires_at > ? AND ? IN ('', resource)`,
		account.Hash(token), time.Now().UnixMilli(), resource))
}
