package systest

import (
	"context"
	"testing"
	"time"
)

// patience is how long any one wait may take. Tests wait for conditions, so only a failing test uses it up.
const patience = 90 * time.Second

// Context returns the context for one wait.
func Context(tb testing.TB) context.Context {
	// Not tb.Context, which has ended by the time that a clean-up waits for the server to stop.
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	tb.Cleanup(cancel)
	return ctx
}

// Eventually calls check until it returns nil, and fails the test with its last error if it never does.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			tb.Fatalf("still, after %v: %v", patience, err)
		}
		time.Sleep(pause)
	}
}
