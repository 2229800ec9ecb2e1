package scripted

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// What an owner would read off the providers' pages, and the token that Claude Code then gets.
const (
	ClaudeCode  = "granted#state"
	ClaudeToken = "scripted-oauth-token"
	DeviceCode  = "BELL-TEAM1"
)

var providerHosts = []string{"platform.claude.com", "api.anthropic.com", "auth.openai.com", "chatgpt.com"}

// A Provider stands in for Anthropic's and OpenAI's sign-in servers.
type Provider struct {
	*Site
	// Logins has the accounts of "claude" and "codex".
	Logins map[string]*Login
	// deviceStatus answers Codex as it polls for the owner's decision.
	deviceStatus atomic.Int32
}

// StartProvider listens on loopback.
func StartProvider() (p *Provider, err error) {
	p = &Provider{Logins: map[string]*Login{"claude": newClaudeLogin(), "codex": newCodexLogin()}}
	p.Site, err = StartSite(providerHosts, p.routes())
	return p, err
}

// Approve is the owner entering DeviceCode on OpenAI's page.
func (p *Provider) Approve() { p.deviceStatus.Store(http.StatusOK) }

// Deny makes Codex's login fail.
func (p *Provider) Deny() { p.deviceStatus.Store(http.StatusUnauthorized) }

// SignOut changes what Model.Env has set up, so that both CLIs need a login and get it here.
func (p *Provider) SignOut(home string, env []string) ([]string, error) {
	configPath, authorityPath := filepath.Join(home, ".codex", "config.toml"), filepath.Join(home, "provider.pem")
	config, err := os.ReadFile(configPath)
	if err != nil {
		return nil, err
	}
	wantsLogin := strings.Replace(string(config), `env_key = "SCRIPTED_API_KEY"`, "requires_openai_auth = true", 1)
	if err := os.WriteFile(configPath, []byte(wantsLogin), 0o600); err != nil {
		return nil, err
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.Contains(entry, "_API_KEY=") })
	toSite, err := p.Env(authorityPath)
	return append(env, toSite...), err
}

// routes has what Claude Code 2.1.358 and Codex 0.177.3 were seen to need.
func (p *Provider) routes() http.Handler {
	routes := http.NewServeMux()
	serve := func(pattern string, answer func(*http.Request) (status int, body string)) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			status, body := answer(r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		})
	}
	serve("POST /v1/oauth/token", func(r *http.Request) (int, string) {
		grant := readGrant(r)
		if grant.Type == "refresh_token" {
			return p.Logins["claude"].refresh(grant.RefreshToken)
		}
		if !strings.HasPrefix(ClaudeCode, grant.Code+"#") {
			return http.StatusBadRequest, `{"error":"invalid_grant"}`
		}
		return p.Logins["claude"].signIn()
	})
	serve("POST /api/accounts/deviceauth/usercode", func(*http.Request) (int, string) {
		p.deviceStatus.Store(http.StatusForbidden) // Its word for "not yet".
		return http.StatusOK, `{"device_auth_id":"d","user_code":"` + DeviceCode + `","interval":"1"}`
	})
	serve("POST /api/accounts/deviceauth/token", func(*http.Request) (int, string) {
		return int(p.deviceStatus.Load()), `{"authorization_code":"c","code_challenge":"x","code_verifier":"y"}`
	})
	serve("POST /oauth/token", func(r *http.Request) (int, string) {
		if grant := readGrant(r); grant.Type == "refresh_token" {
			return p.Logins["codex"].refresh(grant.RefreshToken)
		}
		return p.Logins["codex"].signIn()
	})
	serve("GET /backend-api/wham/accounts/check", func(*http.Request) (int, string) {
		return http.StatusOK, `{"default_account_id":"a","account_ordering":["a"],"accounts":[{"id":"a","plan_type":"plus",
			"structure":"personal","workspace_backend_origin":"https://chatgpt.com","account_routing_override":"NO_CONSTRAINT"}]}`
	})
	return routes
}

type grant struct {
	Type         string `json:"grant_type"`
	Code         string
	RefreshToken string `json:"refresh_token"`
}

// readGrant takes a form or JSON, since the CLIs send both.
func readGrant(r *http.Request) grant {
	found := grant{Type: r.PostFormValue("grant_type"), RefreshToken: r.PostFormValue("refresh_token")}
	_ = json.NewDecoder(r.Body).Decode(&found) // A form has been read by now.
	return found
}

// chatGPTToken is a JWT with no real signature, which Codex reads and does not check.
func chatGPTToken(serial int, expires time.Time) string {
	claims := fmt.Sprintf(`{"email":"owner@example.com","exp":%d,
		"https://api.openai.com/auth":{"chatgpt_user_id":"u","chatgpt_account_id":"a","chatgpt_plan_type":"plus"}}`,
		expires.Unix())
	encode := func(part string) string { return base64.RawURLEncoding.EncodeToString([]byte(part)) }
	return encode(`{"alg":"none"}`) + "." + encode(claims) + "." + encode(fmt.Sprint("unsigned ", serial))
}
