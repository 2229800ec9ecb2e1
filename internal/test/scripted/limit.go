package scripted

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// SpendPlan refuses every request before the given time, as a subscription that is used up does.
func (m *Model) SpendPlan(until time.Time) { m.SpendModel("", until) }

// SpendModel is SpendPlan for the models that have this in their name, such as "opus" or "gpt-5.5".
// The plan has room left for the others.
func (m *Model) SpendModel(name string, until time.Time) {
	m.change(func() { m.spent[name] = until })
}

// serveSpend is SpendModel for the browser tests.
func (m *Model) serveSpend(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.Atoi(r.PathValue("seconds"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.SpendModel(r.PathValue("name"), time.Now().Add(time.Duration(seconds)*time.Second))
}

// spentFor gives the limit that refuses a model. The whole plan's has no name, and comes first.
func (m *Model) spentFor(model string) (name string, until time.Time, spent bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(m.spent)) {
		if strings.Contains(model, name) && time.Now().Before(m.spent[name]) {
			return name, m.spent[name], true
		}
	}
	return "", time.Time{}, false
}

// refuseIfSpent speaks for Anthropic and OpenAI at once; each CLI reads only its own headers.
func (m *Model) refuseIfSpent(w http.ResponseWriter, r *Request) bool {
	name, until, spent := m.spentFor(r.Model)
	if !spent {
		return false
	}
	if r.API == "gemini" {
		writeJSON(w, http.StatusTooManyRequests, object{"error": object{
			"code": http.StatusTooManyRequests, "status": "RESOURCE_EXHAUSTED", "message": "scripted usage limit",
			"details": []object{{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprintf("%.0fs", time.Until(until).Seconds())}},
		}})
		return true
	}
	reset := strconv.FormatInt(until.Unix(), 10)
	headers := planHeaders(reset)
	if name != "" {
		headers = modelHeaders(name, reset)
	}
	for header, value := range headers {
		w.Header().Set(header, value)
	}
	writeJSON(w, http.StatusTooManyRequests, object{
		"type": "error", "error": object{"type": "usage_limit_reached", "message": "scripted usage limit", "resets_at": until.Unix()},
	})
	return true
}

func planHeaders(reset string) map[string]string {
	return map[string]string{
		"anthropic-ratelimit-unified-status":               "rejected",
		"anthropic-ratelimit-unified-reset":                reset,
		"anthropic-ratelimit-unified-representative-claim": "five_hour",
		"anthropic-ratelimit-unified-5h-utilization":       "1",
		"anthropic-ratelimit-unified-5h-reset":             reset,
		"x-codex-primary-used-percent":                     "100",
		"x-codex-primary-window-minutes":                   "300",
		"x-codex-primary-reset-at":                         reset,
	}
}

// modelHeaders are those of one model's weekly limit. OpenAI counts such a model in a bucket, whose id
// is a code name and is part of its headers' names.
func modelHeaders(name, reset string) map[string]string {
	claim := "seven_day_" + name
	if name == "fable" {
		claim = "seven_day_overage_included"
	}
	return map[string]string{
		"anthropic-ratelimit-unified-status":               "rejected",
		"anthropic-ratelimit-unified-reset":                reset,
		"anthropic-ratelimit-unified-representative-claim": claim,
		"x-codex-active-limit":                             "codex_scripted",
		"x-codex-scripted-limit-name":                      strings.ToUpper(name),
		"x-codex-scripted-primary-used-percent":            "100",
		"x-codex-scripted-primary-window-minutes":          "10080",
		"x-codex-scripted-primary-reset-at":                reset,
	}
}
