package homes

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"bellteam/internal/store/userfile"
)

// Claude Code and Codex keep their logins in these files. A refresh token works once, so only the CLI that
// the server runs in the owner's HOME has it. A bot gets the access token alone, and its CLI reads
// the file again when that is refused or about to expire.
const (
	claudeTokens = ".claude/.credentials.json"
	codexTokens  = ".codex/auth.json"
)

func (h Homes) placeTokens(home Home) error {
	var failures []error
	for _, name := range []string{claudeTokens, codexTokens} {
		// A file that does not parse is being written, and changes Version once more.
		if login, err := h.readObject(name); errors.Is(err, fs.ErrNotExist) {
			home.withdraw(name)
		} else if err == nil {
			dropRefreshTokens(login)
			failures = append(failures, home.placeJSON(name, login))
		}
	}
	return errors.Join(failures...)
}

func dropRefreshTokens(login object) {
	for key, value := range login {
		if inner, ok := value.(object); ok {
			dropRefreshTokens(inner)
		} else if key == "refreshToken" {
			delete(login, key)
		} else if key == "refresh_token" {
			login[key] = "" // Codex cannot read a login that lacks the key.
		}
	}
}

// A Token is the access token of a login that its CLI can refresh.
type Token struct {
	Value   string
	Expires time.Time
}

// Token gives the owner's token for Claude Code or Codex. A CLI with an API key, or without a login, has none.
func (h Homes) Token(harness string) (token Token, found bool) {
	switch harness {
	case "claude":
		return h.claudeLogins().ClaudeAiOauth.token()
	case "codex":
		var file struct {
			Tokens struct {
				Access  string `json:"access_token"`
				Refresh string `json:"refresh_token"`
			}
			LastRefresh time.Time `json:"last_refresh"`
		}
		err := userfile.ReadJSON(filepath.Join(h.Owner, codexTokens), &file)
		token = Token{file.Tokens.Access, file.LastRefresh.Add(codexTokenLife)}
		if expires, says := expiryOf(token.Value); says {
			token.Expires = expires
		}
		return token, err == nil && file.Tokens.Refresh != ""
	}
	return token, false
}

// ClaudeServerTokens gives the owner's tokens for Claude Code's MCP servers, by each server's name.
func (h Homes) ClaudeServerTokens() map[string]Token {
	tokens := map[string]Token{}
	for _, login := range h.claudeLogins().McpOAuth {
		if token, found := login.token(); found {
			tokens[login.ServerName] = token
		}
	}
	return tokens
}

type claudeOAuth struct {
	ServerName, AccessToken, RefreshToken string
	ExpiresAt                             float64 // in Unix milliseconds
}

func (c claudeOAuth) token() (token Token, refreshable bool) {
	return Token{c.AccessToken, time.UnixMilli(int64(c.ExpiresAt))}, c.RefreshToken != "" && c.ExpiresAt != 0
}

type claudeLogins struct {
	ClaudeAiOauth claudeOAuth
	McpOAuth      map[string]claudeOAuth
}

func (h Homes) claudeLogins() (logins claudeLogins) {
	_ = userfile.ReadJSON(filepath.Join(h.Owner, claudeTokens), &logins) // A file that cannot be read has no login.
	return logins
}

// codexTokenLife is how long Codex keeps a token that does not say when it expires.
const codexTokenLife = 8 * 24 * time.Hour

func expiryOf(jwt string) (expires time.Time, says bool) {
	_, rest, _ := strings.Cut(jwt, ".")
	encoded, _, _ := strings.Cut(rest, ".")
	decoded, err := base64.RawURLEncoding.DecodeString(encoded)
	var claims struct{ Exp int64 }
	if err != nil || json.Unmarshal(decoded, &claims) != nil {
		return expires, false
	}
	return time.Unix(claims.Exp, 0), claims.Exp != 0
}

// WithClaudeTokenExpired runs refresh while the token in the owner's HOME is marked as expired, since Claude Code
// has no command that refreshes any other and waits for the result. A token that is not replaced gets its time back.
func WithClaudeTokenExpired(ownersHome string, refresh func() error) error {
	h := Homes{Owner: ownersHome}
	before, _ := h.Token("claude")
	if err := h.setClaudeExpiry(before.Value, time.Now().Add(-time.Minute)); err != nil {
		return err
	}
	return errors.Join(refresh(), h.setClaudeExpiry(before.Value, before.Expires))
}

// setClaudeExpiry changes nothing if the login has another token by now.
func (h Homes) setClaudeExpiry(token string, expires time.Time) error {
	login, err := h.readObject(claudeTokens)
	tokens := child(login, "claudeAiOauth")
	if err != nil || tokens["accessToken"] != token {
		return unlessMissing(err)
	}
	tokens["expiresAt"], login["claudeAiOauth"] = expires.UnixMilli(), tokens
	content, err := json.Marshal(login)
	if err != nil {
		return err
	}
	path, err := filepath.EvalSymlinks(filepath.Join(h.Owner, claudeTokens))
	if err != nil {
		return err
	}
	return userfile.Write(path, content)
}
