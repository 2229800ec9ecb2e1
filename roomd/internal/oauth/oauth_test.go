package oauth

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"bellteam/internal/fault"
	"bellteam/internal/network/internet"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/test/expect"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/schema"
)

const issuer, redirect = "https://rooms.example", "https://app.example/back"

type fixture struct {
	*Service
	accounts account.Service
	tb       testing.TB
}

func newFixture(tb testing.TB) fixture {
	log, err := changelog.Open(tb.Context(), filepath.Join(tb.TempDir(), "roomd.db"), schema.Migrations, func(bool) {})
	expect.NoError(tb, err)
	tb.Cleanup(func() { _ = log.Close() })
	dismiss := func(context.Context, *changelog.Tx, string) error { return nil }
	give := func(ctx context.Context, _ string, write func(*changelog.Tx) error) error {
		return log.Write(ctx, write)
	}
	return fixture{New(log, issuer), account.Service{Log: log, Give: give, Dismiss: dismiss, CredentialOfToken: CredentialOf}, tb}
}

func (f fixture) request() context.Context { return rpc.NewRequest(f.tb.Context()) }

func (f fixture) addAccount(label string) string {
	created, err := f.accounts.CreateKey(f.request(), &gp.CreateKeyRequest{Label: label})
	expect.NoError(f.tb, err)
	return created.GetAccount().GetId()
}

func (f fixture) register() (string, error) {
	registered, err := f.RegisterClient(f.request(), &gp.RegisterClientRequest{RedirectUris: []string{redirect}})
	return registered.GetClientId(), err
}

func (f fixture) consent(accountID, clientID, verifier string) (code string, err error) {
	person := rpc.Account(accountID)
	person.IsPerson = true
	config := oauth2.Config{ClientID: clientID, RedirectURL: redirect}
	query := config.AuthCodeURL("", oauth2.S256ChallengeOption(verifier))
	answer, err := f.AnswerConsent(rpc.WithPrincipal(f.request(), person), &gp.AnswerConsentRequest{Query: query, Allow: true})
	back, _ := url.Parse(answer.GetRedirect())
	return back.Query().Get("code"), err
}

// pass moves all that is stored into the past, and sweeps if asked to.
func (f fixture) pass(span time.Duration, sweep bool) {
	ctx := f.request()
	expect.NoError(f.tb, f.log.Write(ctx, func(tx *changelog.Tx) error {
		err := errors.Join(
			tx.Exec(ctx, `UPDATE oauth_connections SET expires_at = expires_at - ?`, span.Milliseconds()),
			tx.Exec(ctx, `UPDATE oauth_access_tokens SET expires_at = expires_at - ?`, span.Milliseconds()))
		if sweep {
			err = errors.Join(err, Prune(ctx, tx, time.Now()))
		}
		return err
	}))
}

func (f fixture) count(table string) int {
	count, err := sqlite.One[int](f.request(), f.log, `SELECT count(*) FROM `+table)
	expect.NoError(f.tb, err)
	return count
}

func TestARedirectMustBeTheClientsOwn(t *testing.T) {
	c := client{redirects: []string{redirect, "http://127.0.0.1:1/cb?x=1", "http://localhost/cb", "javascript://app.example/%0Aalert(1)"}}
	for _, address := range []string{redirect, "http://127.0.0.1:5000/cb?x=1", "http://localhost:5000/cb"} {
		expect.Equal(t, address, c.hasRedirect(address), true)
	}
	for _, address := range []string{
		"", redirect + "/", redirect + "?x", redirect + "#", "https://app.example:8443/back", "http://app.example/back", c.redirects[3],
		"http://127.0.0.1:5000/cb", "http://localhost:5000/other", "https://localhost/cb", "http://localhost.app.example/cb",
		"http://localhost:1@app.example/cb", "http://[::1]/cb",
	} {
		expect.Equal(t, address, c.hasRedirect(address), false)
	}
	for _, address := range []string{"https://аpp.example/", "https://%D0%B0pp.example/", `https://a.example\.b.example/`, "https://a.example/ b", "https://:1/"} {
		expect.Equal(t, address, parseRedirect(address), nil)
	}
}

func TestLimitsHoldAndWhatNobodyUsesMakesRoom(t *testing.T) {
	f := newFixture(t)
	ana := f.addAccount("ana")
	used, err := f.register()
	expect.NoError(t, err)
	for range maxConnections {
		_, err = f.consent(ana, used, "verifier")
		expect.NoError(t, err)
	}
	_, err = f.consent(ana, used, "verifier")
	expect.Equal(t, "one connection too many", fault.From(err).Code, "TOO_MANY_CLIENTS")

	expect.NoError(t, f.log.Exec(f.request(), `
		WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
		INSERT INTO oauth_clients SELECT n, '', '', ? FROM numbers`, maxClients, time.Now().UnixMilli()))
	_, err = f.register()
	expect.Equal(t, "one client too many", fault.From(err).HTTPStatus(), http.StatusTooManyRequests)
	expect.NoError(t, f.log.Exec(f.request(), `UPDATE oauth_clients SET used_at = used_at - ?`, 2*clientLife.Milliseconds()))
	_, err = f.register()
	expect.NoError(t, err)
	expect.Equal(t, "clients", f.count("oauth_clients"), maxClients)

	f.pass(0, true)
	expect.Equal(t, "the connected client and the new one", f.count("oauth_clients"), 2)
}

func TestADocumentIsNeverFetchedFromAPrivateAddress(t *testing.T) {
	var connections atomic.Int32
	own := httptest.NewUnstartedServer(http.NotFoundHandler())
	own.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	own.StartTLS()
	defer own.Close()

	f := newFixture(t)
	ana := f.addAccount("ana")
	for _, id := range []string{own.URL + "/client", strings.Replace(own.URL, "127.0.0.1", "localhost", 1) + "/client"} {
		_, err := f.consent(ana, id, "verifier")
		expect.Mentions(t, fault.From(err).Message, "on the internet")
	}
	// A name on the internet may resolve to such an address, so the connection is checked too.
	if _, err := f.documents.Get(own.URL); !errors.Is(err, internet.ErrPrivate) || connections.Load() != 0 {
		t.Errorf("the request gave %v, and %d connections", err, connections.Load())
	}
}

func BenchmarkRefreshAndCheck(b *testing.B) {
	f := newFixture(b)
	clientID, err := f.register()
	expect.NoError(b, err)
	code, err := f.consent(f.addAccount("ana"), clientID, "verifier")
	expect.NoError(b, err)
	request := &gp.IssueTokensRequest{GrantType: "authorization_code", ClientId: clientID, Code: code, CodeVerifier: "verifier"}
	var issued *gp.IssueTokensResponse
	b.Run("refresh", func(b *testing.B) {
		for b.Loop() {
			issued, err = f.IssueTokens(f.request(), request)
			expect.NoError(b, err)
			request.GrantType, request.RefreshToken = "refresh_token", issued.GetRefreshToken()
		}
	})
	b.Run("check", func(b *testing.B) {
		for b.Loop() {
			_, err = f.accounts.CheckKey(b.Context(), &gp.CheckKeyRequest{Key: issued.GetAccessToken(), Resource: "/mcp"})
			expect.NoError(b, err)
		}
	})
}
