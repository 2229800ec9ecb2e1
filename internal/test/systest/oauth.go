package systest

import (
	"net/http"
	"net/url"

	"golang.org/x/oauth2"

	"bellteam/internal/test/expect"
)

// An OAuthClient speaks OAuth to the public door in bare requests.
type OAuthClient struct {
	ID, Redirect string
	door         *Guest
}

const verifier = "a-verifier-that-has-at-least-43-characters-in-it"

// RegisterClient registers a client with the guest's door.
func (g *Guest) RegisterClient(name, redirect string) OAuthClient {
	g.server.tb.Helper()
	registered := g.Using("").Do("POST /register", Object{"client_name": name, "redirect_uris": []string{redirect}})
	return g.Client(registered.Has(http.StatusCreated).Text("client_id"), redirect)
}

// Client gives a client whose id is known.
func (g *Guest) Client(id, redirect string) OAuthClient {
	return OAuthClient{id, redirect, g.Using("")}
}

// Query is a sound authorization request, with changes as names and values in turn.
func (c OAuthClient) Query(changes ...string) string {
	return with(url.Values{
		"response_type": {"code"}, "client_id": {c.ID}, "redirect_uri": {c.Redirect}, "state": {"a b&c"}, "resource": {c.door.URL + "/mcp"},
		"code_challenge_method": {"S256"}, "code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)},
	}, changes).Encode()
}

func with(values url.Values, changes []string) url.Values {
	for i := 0; i < len(changes); i += 2 {
		values.Set(changes[i], changes[i+1])
	}
	return values
}

// Consent answers an authorization request as the person, and gives where the browser would go.
func (g *Guest) Consent(query string, allow bool) *url.URL {
	g.server.tb.Helper()
	redirect, err := url.Parse(g.Do("POST /api/consent", Object{"query": query, "allow": allow}).Has(http.StatusOK).Text("redirect"))
	expect.NoError(g.server.tb, err)
	return redirect
}

// Post sends a form to /token or /revoke, with the client's id and with names and values in turn.
func (c OAuthClient) Post(path string, fields ...string) *Response {
	c.door.server.tb.Helper()
	return c.door.Do("POST "+path, with(url.Values{"client_id": {c.ID}}, fields).Encode(), "Content-Type: application/x-www-form-urlencoded")
}

// Exchange spends a code, with any changes to the form.
func (c OAuthClient) Exchange(code string, changes ...string) *Response {
	c.door.server.tb.Helper()
	fields := []string{"grant_type", "authorization_code", "code", code, "code_verifier", verifier, "redirect_uri", c.Redirect}
	return c.Post("/token", append(fields, changes...)...)
}

// Refresh spends the refresh token of an earlier answer.
func (c OAuthClient) Refresh(tokens *Response) *Response {
	c.door.server.tb.Helper()
	return c.Post("/token", "grant_type", "refresh_token", "refresh_token", tokens.Text("refresh_token"))
}

// Connect has the person allow the client, and gives its first tokens.
func (c OAuthClient) Connect(person *Guest) *Response {
	c.door.server.tb.Helper()
	tokens := c.Exchange(person.Consent(c.Query(), true).Query().Get("code"))
	tokens.Has(http.StatusOK)
	return tokens
}
