package oauth

import (
	"cmp"
	"context"
	"database/sql"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/network/lan"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
)

const (
	maxClients   = 10_000
	maxRedirects = 10
	// maxRedirect keeps a full table of clients small.
	maxRedirect = 500
	maxName     = 60
	// timeToConnect is how long a registration is safe from making room for another.
	timeToConnect = time.Hour

	codeRedirectInvalid = "OAUTH_INVALID_REDIRECT_URI"
	isUnconnected       = `NOT EXISTS (SELECT 1 FROM oauth_connections WHERE client_id = oauth_clients.id)`
)

// A client is a program that asks for access. None has a secret: PKCE ties a code to the one that asked for it.
type client struct {
	id, name  string
	redirects []string
}

func (s *Service) RegisterClient(ctx context.Context, request *gp.RegisterClientRequest) (*gp.RegisterClientResponse, error) {
	redirects := request.GetRedirectUris()
	if len(redirects) == 0 || len(redirects) > maxRedirects {
		return nil, fault.Invalid(codeRedirectInvalid, "redirect_uris must list from 1 to %d addresses.", maxRedirects)
	}
	for _, redirect := range redirects {
		if parseRedirect(redirect) == nil {
			return nil, fault.Invalid(codeRedirectInvalid,
				"%.100q cannot be a redirect. It must be https, or http on localhost, with no fragment and at most %d ASCII characters.",
				redirect, maxRedirect)
		}
	}
	registered := &gp.RegisterClientResponse{
		ClientId:   rpc.DeriveID("client", rpc.RequestID(ctx)),
		ClientName: tidyName(request.GetClientName()),
	}
	return registered, s.log.Write(ctx, func(tx *changelog.Tx) error {
		if err := makeRoomForClient(ctx, tx); err != nil {
			return err
		}
		return tx.Exec(ctx, `INSERT OR IGNORE INTO oauth_clients VALUES (?, ?, ?, ?)`,
			registered.GetClientId(), registered.GetClientName(), strings.Join(redirects, " "), time.Now().UnixMilli())
	})
}

// makeRoomForClient drops the oldest client that nobody uses, so that a flood of registrations does not shut
// others out for long.
func makeRoomForClient(ctx context.Context, tx *changelog.Tx) error {
	if count, err := sqlite.One[int](ctx, tx, `SELECT count(*) FROM oauth_clients`); err != nil || count < maxClients {
		return err
	}
	dropped, err := sqlite.Changed(tx.ExecContext(ctx,
		`DELETE FROM oauth_clients WHERE id = (SELECT id FROM oauth_clients WHERE used_at < ? AND `+isUnconnected+` ORDER BY used_at LIMIT 1)`,
		time.Now().Add(-timeToConnect).UnixMilli()))
	if err == nil && !dropped {
		return fault.RateLimited(timeToConnect, "Too many clients have registered with this server.")
	}
	return err
}

// tidyName gives a name on one line, without the invisible characters that could disguise it.
func tidyName(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return -1
	}, text.OneLine(name))
	return text.Cut(visible, maxName)
}

func (s *Service) findClient(ctx context.Context, id string) (*client, error) {
	if strings.Contains(id, "://") {
		return s.fetchClient(ctx, id)
	}
	found, err := sqlite.First(sqlite.All(ctx, s.log, func(rows *sql.Rows) (*client, error) {
		found, redirects := &client{id: id}, ""
		err := rows.Scan(&found.name, &redirects)
		found.redirects = strings.Fields(redirects)
		return found, err
	}, `SELECT name, redirect_uris FROM oauth_clients WHERE id = ?`, id))
	if found == nil {
		return nil, cmp.Or[error](err, fault.Invalid("CLIENT_UNKNOWN",
			"This server does not know the app that sent you here. Remove the server from the app, and add it again."))
	}
	return found, nil
}

// parseRedirect gives nil for an address that no code may be sent to. Only ASCII is taken, so that the host which the
// person is shown cannot be a look-alike of another.
func parseRedirect(address string) *url.URL {
	parsed, ok := lan.ParseHTTP(address)
	isOdd := func(r rune) bool { return r <= ' ' || r > '~' || r == '#' || r == '\\' }
	if !ok || len(address) > maxRedirect || strings.ContainsFunc(address+parsed.Host, isOdd) || parsed.User != nil {
		return nil
	}
	if parsed.Hostname() == "" || parsed.Scheme == "http" && !isLoopback(parsed) {
		return nil
	}
	return parsed
}

func isLoopback(address *url.URL) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, address.Hostname())
}

// hasRedirect compares exactly, but for the port on loopback, where a program takes whichever is free (RFC 8252).
func (c *client) hasRedirect(address string) bool {
	asked := parseRedirect(address)
	return asked != nil && slices.ContainsFunc(c.redirects, func(listed string) bool {
		known := parseRedirect(listed)
		if known != nil && isLoopback(known) && known.Hostname() == asked.Hostname() {
			known.Host = asked.Host
			return known.String() == asked.String()
		}
		return listed == address
	})
}

// identify takes a redirect that the client has.
func identify(clientID, name, redirect string) *gp.ClientIdentity {
	identity := &gp.ClientIdentity{Name: name}
	if target, err := url.Parse(redirect); err == nil {
		identity.RedirectHost, identity.Local = target.Host, isLoopback(target)
	}
	if document, isURL := lan.ParseHTTP(clientID); isURL {
		identity.Publisher = document.Host
	}
	identity.Name = cmp.Or(name, identity.GetPublisher(), identity.GetRedirectHost())
	return identity
}
