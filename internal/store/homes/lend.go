package homes

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"

	"bellteam/internal/store/userfile"
)

// lentLogins are those that the server cannot refresh. Each goes whole to the bots on its harness, and to no other.
var lentLogins = map[string][]string{
	"codex":    {".codex/.credentials.json", ".codex/.env"}, // The first has the logins to MCP servers.
	"cursor":   {".config/cursor/auth.json", ".cursor/auth.json"},
	"gemini":   within(".gemini", "oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "mcp-oauth-tokens.json", ".env"),
	"grok":     {".grok/auth.json"},
	"opencode": within(".local/share/opencode", "auth.json", "mcp-auth.json"),
}

// rotating are the lent logins whose refresh tokens may work only once. When a bot's CLI has refreshed one,
// the others need its new token.
var rotating = slices.Concat([]string{".codex/.credentials.json"}, lentLogins["grok"], lentLogins["opencode"])

// LoginFiles names the files in a HOME that hold the CLIs' tokens and keys.
func LoginFiles() []string {
	return append(slices.Concat(slices.Collect(maps.Values(lentLogins))...), claudeTokens, codexTokens)
}

// lentFiles has the checksum of each file as Lend last put it into a HOME.
const lentFiles = Ours + "/logins.json"

// Lend gives a bot the login of its harness, and takes that of any other away. For an agent that the owner
// has added, it gives the files of settings from the folders that are named after it.
func (h Homes) Lend(botID, harness string, agentNames ...string) error {
	patterns := slices.Clone(lentLogins[harness])
	for _, name := range agentNames {
		if slices.Contains([]string{"claude", "codex"}, name) {
			continue // Their tokens are placed without the refresh token.
		}
		for _, dir := range []string{"." + name, ".config/" + name, ".local/share/" + name} {
			patterns = append(patterns, within(dir, "*.json", "*.jsonc", "*.toml", "*.yaml", "*.yml", "*.md", ".env")...)
		}
	}
	err := h.inHome(botID, func(home Home) error {
		before, lent := map[string]string{}, map[string]string{}
		home.recall(lentFiles, &before)
		var failures []error
		for _, found := range h.find(patterns) {
			if !found.IsDir() {
				sum, err := lend(home, found, before[found.name])
				lent[found.name], failures = sum, append(failures, err)
			}
		}
		for name := range before {
			if _, still := lent[name]; !still {
				home.withdraw(name)
			}
		}
		return errors.Join(append(failures, home.placeJSON(lentFiles, lent))...)
	})
	return unlessMissing(err) // A bot that has never run has no HOME yet.
}

// Rotates reports whether a harness has a login that its bots may refresh for each other.
func Rotates(harness string) bool {
	return slices.ContainsFunc(lentLogins[harness], func(name string) bool { return slices.Contains(rotating, name) })
}

// HasRotatingLogin reports whether there is a login that a bot may have refreshed, which only Lend passes on.
func (h Homes) HasRotatingLogin() bool { return len(h.find(rotating)) > 0 }

// lend gives the checksum of the owner's file. While that is the one last lent, what the bot's CLI has made of its copy stays.
func lend(home Home, login original, lastLent string) (sum string, err error) {
	owners, err := os.ReadFile(login.path)
	if err != nil {
		return lastLent, unlessMissing(err)
	}
	bots, err := home.ReadFile(login.name)
	switch sum = checksum(owners); {
	case err != nil || sum != lastLent:
		return sum, home.Place(login.name, owners, 0o600)
	case checksum(bots) != sum && slices.Contains(rotating, login.name) && differsOnlyInTokens(owners, bots):
		return checksum(bots), userfile.Write(login.path, bots)
	}
	return sum, nil
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// tokenKeys are those that a refresh changes.
var tokenKeys = []string{
	"access", "access_token", "accessToken", "id_token", "key", "refresh", "refresh_token", "refreshToken",
	"expires", "expires_at", "expiresAt", "create_time",
}

// differsOnlyInTokens keeps a bot from adding a provider or an address to the login of the others.
func differsOnlyInTokens(before, after []byte) bool {
	earlier, earlierErr := parseObject(string(before))
	later, laterErr := parseObject(string(after))
	return earlierErr == nil && laterErr == nil && reflect.DeepEqual(withoutTokens(earlier), withoutTokens(later))
}

func withoutTokens(login object) object {
	for key, value := range login {
		if inner, ok := value.(object); ok {
			withoutTokens(inner)
		} else if slices.Contains(tokenKeys, key) {
			delete(login, key)
		}
	}
	return login
}
