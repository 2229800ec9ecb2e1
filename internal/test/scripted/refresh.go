package scripted

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// RefreshToken begins every refresh token that a Provider gives out.
const RefreshToken = "scripted-refresh-token"

// refreshDelay stands for the way to the provider. A CLI that ended meanwhile would lose its login.
const refreshDelay = 300 * time.Millisecond

// A Login is one CLI's account at the provider. Each refresh token works once, and using it ends the access token before.
type Login struct {
	// accessToken gives the nth token, file the CLI's file for a pair of them, and answer the provider's.
	accessToken  func(n int, expires time.Time) string
	name         string
	file, answer func(access, refresh string, expires time.Time) string

	mu                sync.Mutex
	issued            int
	access            string
	refreshes, reuses int
	down              bool
}

func newClaudeLogin() *Login {
	return &Login{
		name:        ".claude/.credentials.json",
		accessToken: func(n int, _ time.Time) string { return ClaudeToken + strings.Repeat("+", n-1) },
		file: func(access, refresh string, expires time.Time) string {
			return fmt.Sprintf(`{"claudeAiOauth":{"accessToken":%q,"refreshToken":%q,"expiresAt":%d,
				"scopes":["user:inference","user:profile"]}}`,
				access, refresh, expires.UnixMilli())
		},
		answer: func(access, refresh string, expires time.Time) string {
			return fmt.Sprintf(`{"access_token":%q,"refresh_token":%q,"expires_in":%.0f,"scope":"user:inference user:profile"}`,
				access, refresh, time.Until(expires).Seconds())
		},
	}
}

func newCodexLogin() *Login {
	return &Login{
		name:        ".codex/auth.json",
		accessToken: chatGPTToken,
		file: func(access, refresh string, _ time.Time) string {
			return fmt.Sprintf(`{"auth_mode":"chatgpt","last_refresh":%q,
				"tokens":{"id_token":%[2]q,"access_token":%[2]q,"refresh_token":%[3]q,"account_id":"a"}}`,
				time.Now().UTC().Format(time.RFC3339), access, refresh)
		},
		answer: func(access, refresh string, _ time.Time) string {
			return fmt.Sprintf(`{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":%[2]q}`, access, refresh)
		},
	}
}

func (l *Login) refreshTokenLocked() string { return fmt.Sprint(RefreshToken, "-", l.issued) }

func (l *Login) issueLocked(life time.Duration, form func(access, refresh string, expires time.Time) string) string {
	expires := time.Now().Add(life)
	l.issued++
	l.access = l.accessToken(l.issued, expires)
	return form(l.access, l.refreshTokenLocked(), expires)
}

// Save signs the CLI in to a home, with an access token that has so long to live.
func (l *Login) Save(home string, life time.Duration) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	path := filepath.Join(home, l.name)
	return errors.Join(
		os.MkdirAll(filepath.Dir(path), 0o700),
		os.WriteFile(path+".new", []byte(l.issueLocked(life, l.file)), 0o600),
		os.Rename(path+".new", path),
	)
}

func (l *Login) signIn() (status int, body string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return http.StatusOK, l.issueLocked(24*time.Hour, l.answer)
}

func (l *Login) refresh(token string) (status int, body string) {
	defer time.Sleep(refreshDelay)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.down:
		return http.StatusServiceUnavailable, `{}`
	case token == l.refreshTokenLocked():
		l.refreshes++
		return http.StatusOK, l.issueLocked(24*time.Hour, l.answer)
	case token != "":
		l.reuses++
	}
	return http.StatusBadRequest, `{"error":"invalid_grant"}`
}

// Takes reports whether an access token is the valid one.
func (l *Login) Takes(token string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return token == l.access
}

// Revoke ends the access token, and leaves the refresh token.
func (l *Login) Revoke() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.access = "revoked"
}

// GoDown makes every later refresh fail.
func (l *Login) GoDown() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = true
}

// Refreshes counts the refreshes that have worked, and the tries with a token that was spent.
func (l *Login) Refreshes() (worked, spent int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refreshes, l.reuses
}

// RequireToken has the model answer 401 to a request whose bearer token is not taken.
func (m *Model) RequireToken(takes func(token string) bool) {
	m.change(func() { m.takesToken = takes })
}

func (m *Model) refuseIfUnauthorized(w http.ResponseWriter, r *Request) (refused bool) {
	m.change(func() {
		refused = m.takesToken != nil && !m.takesToken(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	})
	if refused {
		writeError(w, http.StatusUnauthorized, "scripted: the token is not valid")
	}
	return refused
}
