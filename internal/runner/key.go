package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/store/userfile"
)

// keyFile holds one line, VARIABLE=key, and only the server's user can read it.
func (r Runner) keyFile(harness string) string { return r.Root.Path("state", "api-keys", harness) }

// SaveKey keeps an API key for one kind of CLI, which looks for it in a variable.
func (r Runner) SaveKey(harness, variable, key string) error {
	if err := os.MkdirAll(filepath.Dir(r.keyFile(harness)), 0o700); err != nil {
		return err
	}
	return userfile.Write(r.keyFile(harness), []byte(variable+"="+key+"\n"))
}

// ForgetKey removes a CLI's key, if it has one.
func (r Runner) ForgetKey(harness string) error {
	if err := os.Remove(r.keyFile(harness)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// HasKey reports whether a key is kept for a CLI.
func (r Runner) HasKey(harness string) bool {
	_, err := os.Stat(r.keyFile(harness))
	return err == nil
}

// WithKey adds a CLI's key, if it has one, to the environment in which that CLI is to run. The key
// outranks one of the server's own environment, and yields to one that a bot's env.sh has set.
func (r Runner) WithKey(env Variables, harness string) Variables {
	line, _ := userfile.ReadText(r.keyFile(harness)) // Without its key, the CLI says that it is signed out.
	line = strings.TrimSpace(line)
	variable, _, found := strings.Cut(line, "=")
	if !found || env.Get(variable) != os.Getenv(variable) {
		return env
	}
	others := slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, variable+"=") })
	return append(others, line)
}
