package scripted

import (
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// SpendPlan refuses every request before the given time, as a subscription that is used up does.
func (m *Model) SpendPlan(until time.Time) {
	m.change(func() { m.spentUntil = until })
}

// refuseIfSpent speaks for Anthropic and OpenAI at once; each CLI reads only its own headers.
func (m *Model) refuseIfSpent(w http.ResponseWriter, a api) bool {
	m.mu.Lock()
	until := m.spentUntil
	m.mu.Unlock()
	if time.Now().After(until) {
		return false
	}
	if a.name == "gemini" {
		writeJSON(w, http.StatusTooManyRequests, object{"error": object{
			"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "message": "scripted usage limit",
			"details": []object{{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprintf("%.0fs", time.Until(until).Seconds())}},
		}})
		return true
	}
	reset := strconv.FormatInt(until.Unix(), 10)
	for name, value := range map[string]string{
		"anthropic-ratelimit-unified-status":               "rejected",
		"anthropic-ratelimit-unified-reset":                reset,
		"anthropic-ratelimit-unified-representative-claim": "five_hour",
		"anthropic-ratelimit-unified-5h-utilization":       "1",
		"anthropic-ratelimit-unified-5h-reset":             reset,
		"x-codex-primary-used-percent":                     "100",
		"x-codex-primary-window-minutes":                   "300",
		"x-codex-primary-reset-at":                         reset,
	} {
		w.Header().Set(name, value)
	}
	writeJSON(w, http.StatusTooManyRequests, object{
		"type": "error", "error": object{"type": "usage_limit_reached", "message": "scripted usage limit", "resets_at": until.Unix()},
	})
	return true
}
