package driver

import (
	"context"
	"errors"
)

// ErrNoRelogin says that a driver would not start a login for a CLI that looks signed in.
var ErrNoRelogin = errors.New("the driver cannot sign in a CLI that looks signed in")

// Authenticator is a Driver that can relay the CLIs' official logins. The credentials stay with the
// CLI. env is the CLI's whole environment, and a CLI that is not installed gives CodeMissing.
type Authenticator interface {
	// CheckLogin starts nothing. It gives LoginDone, LoginBlocked for a CLI that is signed out, or
	// LoginFailed where it cannot tell.
	CheckLogin(ctx context.Context, harness string, env []string) (LoginState, error)
	// StartLogin begins a login, also for a CLI that looks signed in, or fails with ErrNoRelogin.
	// The login outlives ctx.
	StartLogin(ctx context.Context, harness string, env []string) (Login, error)
}

// Login is an official login under way. Its caller makes one call at a time.
type Login interface {
	// State is polled until it gives LoginDone or LoginFailed.
	State(ctx context.Context) (LoginState, error)
	// Type enters one line of text.
	Type(ctx context.Context, text string) error
	// Press presses a key: Enter, Up, Down or Tab.
	Press(ctx context.Context, key string) error
	// Close frees the login, whether or not it has ended.
	Close(ctx context.Context) error
}

// LoginState is where a CLI stands with its login, and what the owner needs to move it on.
type LoginState struct {
	Status LoginStatus
	// URL is the provider's page to open, and UserCode is to be entered there.
	URL, UserCode string
	// InputRequired says that the CLI waits for text or a key.
	InputRequired bool
	// TextOnly says that the login has no menu, so that no keys are offered.
	TextOnly bool
	// Message holds the CLI's or the driver's own words.
	Message string
}

// LoginStatus is named as on the wire.
type LoginStatus string

// A login is waiting for the provider, blocked until the owner acts, done, or failed.
const (
	LoginWaiting LoginStatus = "waiting"
	LoginBlocked LoginStatus = "blocked"
	LoginDone    LoginStatus = "authenticated"
	LoginFailed  LoginStatus = "failed"
)
