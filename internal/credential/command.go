package credential

import (
	"crypto/subtle"
	"os"
)

func (f File) commandFile() string { return f.root.ThisRun("command-secret") }

// MakeCommandSecret is for the supervisor, before it starts the daemons.
func (f File) MakeCommandSecret() error {
	return os.WriteFile(f.commandFile(), []byte(NewSecret()), 0o600)
}

// CommandSecret is the bearer token of the `bellteam` command, where that speaks HTTP. Each start of the
// server makes a new one. It is empty before the first.
func (f File) CommandSecret() string {
	secret, _ := os.ReadFile(f.commandFile())
	return string(secret)
}

// IsCommandSecret reports whether a bearer token is the command's.
func (f File) IsCommandSecret(token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(token), []byte(f.CommandSecret())) == 1
}
