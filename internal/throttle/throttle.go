// Package throttle counts what each caller has done lately. It forgets at a restart.
package throttle

import (
	"maps"
	"slices"
	"sync"
	"time"

	"bellteam/internal/fault"
)

// A Window allows each key Limit calls within any Span.
type Window struct {
	Limit int
	Span  time.Duration
	// Reason begins a refusal.
	Reason string

	mu      sync.Mutex // Guards the rest.
	calls   map[string][]time.Time
	sweptAt time.Time
}

// Take counts a call, or refuses it.
func (w *Window) Take(key string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	isOld := func(at time.Time) bool { return now.Sub(at) >= w.Span }
	if w.calls == nil {
		w.calls = map[string][]time.Time{}
	}
	if isOld(w.sweptAt) {
		w.sweptAt = now
		maps.DeleteFunc(w.calls, func(_ string, calls []time.Time) bool { return len(calls) == 0 || isOld(calls[len(calls)-1]) })
	}
	recent := slices.DeleteFunc(w.calls[key], isOld)
	w.calls[key] = recent
	if len(recent) >= w.Limit {
		return fault.RateLimited(w.Span-now.Sub(recent[0]), w.Reason)
	}
	w.calls[key] = append(recent, now)
	return nil
}

// Forgive takes back the last call. Counting first keeps calls made at once from all getting through.
func (w *Window) Forgive(key string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if calls := w.calls[key]; len(calls) > 0 {
		w.calls[key] = calls[:len(calls)-1]
	}
}
