package guests_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"bellteam/internal/daemon"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
)

const appRedirect = "https://app.example/back?from=bell"

func TestAClientGoesFromA401ToTokensThatAreOnlyTheAgents(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	key := s.CreateGuest("ana")
	ana, nobody, door := key.Person(), key.Using(""), key.URL

	challenge := `WWW-Authenticate: Bearer resource_metadata="` + door + `/.well-known/oauth-protected-resource/mcp", scope="bellman"`
	nobody.Do("POST /mcp", "{}").HasHeaders(challenge)
	key.Using("stale").Do("POST /mcp", "{}").HasHeaders(challenge + `, error="invalid_token"`)
	for _, path := range []string{"", "/mcp"} {
		nobody.Do("GET /.well-known/oauth-protected-resource"+path, nil).Is(`{"resource":%q, "authorization_servers":[%q]}`, door+"/mcp", door)
	}
	nobody.Do("GET /.well-known/oauth-protected-resource/other", nil).Has(404)
	nobody.Do("GET /.well-known/oauth-authorization-server", nil).
		Is(`{"issuer":%q, "code_challenge_methods_supported":["S256"], "client_id_metadata_document_supported":true, "jwks_uri":"<absent>"}`, door)

	nobody.Do("POST /register", `{"redirect_uris":["http://app.example/"]}`).Has(400).Is(`{"error":"invalid_redirect_uri"}`)
	nobody.Do("POST /register", `{"redirect_uris":"https://app.example/"}`).Has(400).Is(`{"error":"invalid_client_metadata"}`)
	nobody.Do("POST /register", strings.Repeat(" ", 40<<10)).Has(413).Is(`{"error_description":"*32 KiB*"}`)
	nobody.Do("POST /register", `{"redirect_uris":["http://localhost/"], "token_endpoint_auth_method":"client_secret_post"}`).
		Has(201).Is(`{"token_endpoint_auth_method":"none", "client_secret":"<absent>"}`)
	app := key.RegisterClient("My\n\u202eApp", appRedirect)

	// Where the answer could go astray there is no redirect. Other mistakes go back to the client, and never with a code.
	consent := func(by *systest.Guest, query string) *systest.Response {
		return by.Do("POST /api/consent", systest.Object{"query": query, "allow": true})
	}
	consent(ana, app.Query("client_id", "other")).Has(400).Is(`{"code":"CLIENT_UNKNOWN"}`)
	consent(ana, app.Query("redirect_uri", "https://other.example/")).Has(400).Is(`{"code":"CLIENT_REDIRECT_UNKNOWN"}`)
	for query, want := range map[string]string{
		app.Query("code_challenge_method", "plain"):        "invalid_request",
		app.Query("code_challenge", ""):                    "invalid_request",
		app.Query() + "&state=again":                       "invalid_request",
		app.Query("response_type", "token"):                "unsupported_response_type",
		app.Query("resource", "https://other.example/mcp"): "invalid_target",
	} {
		back := ana.Consent(query, true).Query()
		expect.Equal(t, query, back.Get("error")+back.Get("code"), want)
	}
	expect.Equal(t, "a denial", ana.Consent(app.Query(), false).Query().Get("error"), "access_denied")

	back := ana.Consent(app.Query(), true).Query()
	expect.Equal(t, "the answer", back.Get("from")+"|"+back.Get("state")+"|"+back.Get("iss"), "bell|a b&c|"+door)
	app.Exchange(back.Get("code"), "code_verifier", "guess").Has(400).Is(`{"error":"invalid_grant"}`)
	app.Exchange(back.Get("code"), "grant_type", "password").Has(400).Is(`{"error":"unsupported_grant_type"}`)
	nobody.Do("POST /token", systest.Object{"code": back.Get("code")}).Has(400).Is(`{"error":"invalid_request"}`)
	first := app.Exchange(back.Get("code"))
	first.Is(`{"token_type":"Bearer", "expires_in":3600, "scope":"bellman"}`)
	first.HasHeaders("Cache-Control: no-store")

	agent := key.Using(first.Text("access_token"))
	seat := agent.Start(systest.Citing("pair"))
	key.Do("GET /rooms/"+seat.RoomID, nil).Has(200)
	for _, by := range []*systest.Guest{agent, key} {
		consent(by, app.Query()).Has(403).Is(`{"code":"PERSON_REQUIRED"}`)
	}
	consent(nobody, app.Query()).Has(401)
	s.Do("POST /api/bots", `{"name":"Mio", "harness":"claude"}`).Has(201) // Until then the local network needs no token.
	s.Do("GET /api/bots", nil, "Authorization: Bearer "+agent.Key).Has(401)

	// A reuse ends the whole family, and its open socket too.
	second := app.Refresh(first)
	agent = key.Using(second.Text("access_token"))
	socket, _, err := websocket.Dial(t.Context(), door+"/ws?session="+seat.RoomID,
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + agent.Key}}})
	expect.NoError(t, err)
	other := app.Connect(ana)
	app.Refresh(first).Has(400).Is(`{"error":"invalid_grant", "error_description":"*used before*"}`)
	app.Refresh(second).Has(400)
	agent.Do("GET /rooms", nil).Has(401)
	ctx := systest.Context(t)
	for err == nil {
		_, _, err = socket.Read(ctx)
	}
	expect.NoError(t, ctx.Err())

	agent = key.Using(other.Text("access_token"))
	agent.Do("GET /rooms", nil).Has(200)
	app.Post("/revoke", "token", agent.Key).Has(200)
	app.Refresh(other).Has(400)

	for range 18 {
		key.RegisterClient("", appRedirect)
	}
	nobody.Do("POST /register", `{"redirect_uris":["https://app.example/"]}`).Has(429)
}

func TestAClientIsKnownByItsMetadataDocument(t *testing.T) {
	t.Parallel()
	var fetches atomic.Int32
	site, err := scripted.StartSite([]string{"app.example", "claude.ai", "chatgpt.com"}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetches.Add(1)
		id, more := "https://"+r.Host+r.URL.Path, ""
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/client.json", http.StatusFound)
		case "/copied":
			id = "https://app.example/client.json"
		case "/large":
			more = strings.Repeat(" ", 20<<10)
		case "/signs":
			more = `, "token_endpoint_auth_method":"private_key_jwt"`
		case "/prefers-to-sign": // As ChatGPT's does.
			more = `, "token_endpoint_auth_method":"private_key_jwt", "token_endpoint_auth_methods_supported":["none", "private_key_jwt"]`
		case "/page":
			more = "<html>"
		}
		fmt.Fprintf(w, `{"client_id":%q, "client_name":"App", "redirect_uris":["http://localhost/callback", "http://127.0.0.1/callback"]%s}`, id, more)
	}))
	expect.NoError(t, err)
	defer site.Close()
	s := systest.New(t)
	env, err := site.Env(filepath.Join(s.Home, "site.pem"))
	expect.NoError(t, err)
	s.Env = append(s.Env, env...)
	s.Start()
	ana := s.CreatePerson("ana")
	app := ana.Client("https://app.example/client.json", "http://localhost:7777/callback")
	describe := func(by *systest.Guest, changes ...string) *systest.Response {
		return by.Do("GET /api/consent?query="+url.QueryEscape(app.Query(changes...)), nil)
	}

	describe(ana.Using("")).Has(401)
	expect.Equal(t, "fetches for a stranger", fetches.Load(), 0)
	describe(ana).Is(`{"client":{"name":"App", "publisher":"app.example", "redirect_host":"localhost:7777", "local":true}, "account":"ana"}`)
	describe(ana, "redirect_uri", appRedirect).Has(400).Is(`{"code":"CLIENT_REDIRECT_UNKNOWN"}`)
	for path, cause := range map[string]string{
		"/": "with a path", "/moved": "302", "/copied": "own address", "/large": "16 KiB", "/signs": "none", "/page": "JSON",
	} {
		describe(ana, "client_id", "https://app.example"+path).Has(400).Is(`{"code":"CLIENT_DOCUMENT_UNUSABLE", "error_description":"*%s*"}`, cause)
	}
	app.ID = "https://app.example/prefers-to-sign"
	ana.Using(app.Refresh(app.Connect(ana)).Text("access_token")).Call("bellman_rooms")

	signInWithTheCLIs(t, s, ana)
}

// signInWithTheCLIs runs Claude Code and Codex as a guest would. Both name a metadata document.
func signInWithTheCLIs(t *testing.T, s *systest.Server, person *systest.Guest) {
	home, browser := t.TempDir(), newBrowser(t, person)
	config, err := os.ReadFile(filepath.Join(s.Home, ".codex/config.toml"))
	expect.NoError(t, err)
	systest.Plant(t, filepath.Join(home, ".codex/config.toml"), string(config))
	run := func(line string, signsIn bool) string {
		command := exec.CommandContext(systest.Context(t), "/bin/sh", "-c", line)
		command.Dir, command.Env = home, append(slices.Clone(s.Env), "HOME="+home, "BROWSER="+browser.program)
		said := new(strings.Builder)
		command.Stdout, command.Stderr, command.WaitDelay = said, said, time.Second
		if signsIn {
			_, err = command.StdinPipe() // At the end of its input, a login gives up.
		}
		expect.NoError(t, err, command.Start())
		if signsIn {
			browser.answer(true)
		}
		if err := command.Wait(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, said)
		}
		return said.String()
	}
	run("claude mcp add --transport http bellman "+person.URL+"/mcp", false)
	run("script -qec 'claude mcp login bellman' /dev/null", true) // It needs a terminal.
	run("codex mcp add bellman --url "+person.URL+"/mcp", true)

	// With their tokens run out, each must refresh to call a tool.
	s.Backdate(daemon.Roomd, 2*time.Hour, `UPDATE oauth_access_tokens SET expires_at = expires_at - ?`)
	const prompt = " '[[tool bellman_rooms {}]]'"
	expect.Mentions(t, run("claude --print --allowedTools=mcp__bellman"+prompt, false), `"rooms"`)
	expect.Mentions(t, run("codex exec --skip-git-repo-check -c mcp_servers.bellman.required=true"+prompt, false), `"rooms"`)
}
