package rpc

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"bellteam/internal/throttle"
)

// outsiders keeps strangers and accounts from pushing the owner's own history out of the log.
var outsiders = struct {
	lines throttle.Window

	mu sync.Mutex // Guards omitted.
	// omitted counts, by the key of lines, what was left out since the last line.
	omitted map[string]int
}{lines: throttle.Window{Limit: 60, Span: 10 * time.Minute}, omitted: map[string]int{}}

// LogOutcome logs how a call has ended. Each account gets only so many lines with one message, and so do all strangers
// together. The next line that is logged says how many were left out.
func LogOutcome(ctx context.Context, message string, facts ...any) {
	if caller := PrincipalOf(ctx); caller.Kind != KindOwner && caller.Kind != KindDaemon && !caller.IsBot() {
		omitted, isLogged := countLine(caller.AccountID + " " + message)
		if !isLogged {
			return
		}
		if omitted > 0 {
			facts = append(facts, "omitted", omitted)
		}
	}
	slog.InfoContext(ctx, message, facts...) //nolint:sloglint // Each caller gives a constant.
}

func countLine(key string) (omitted int, isLogged bool) {
	outsiders.mu.Lock()
	defer outsiders.mu.Unlock()
	if outsiders.lines.Take(key) != nil {
		outsiders.omitted[key]++
		return 0, false
	}
	omitted = outsiders.omitted[key]
	delete(outsiders.omitted, key)
	return omitted, true
}
