package claude

import (
	"maps"
	"slices"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// modelWindows are the windows that count only one family of models. Any other is the whole plan's.
var modelWindows = map[string]string{
	"seven_day_opus":             "opus",
	"seven_day_sonnet":           "sonnet",
	"seven_day_overage_included": "fable",
}

// rateLimit is the state of a subscription. Claude Code 2.1 reports it when it changes, and never for an API key.
type rateLimit struct {
	Status         string
	ResetsAt       int64
	RateLimitType  string // the window that Status and ResetsAt are about
	UnifiedWindows map[string]struct {
		Utilization float64
		ResetsAt    int64
	}
}

func (l rateLimit) windows() (windows []*pb.UsageWindow) {
	for _, name := range slices.Sorted(maps.Keys(l.UnifiedWindows)) {
		window := l.UnifiedWindows[name]
		model := modelWindows[name]
		if model != "" {
			name = "seven_day"
		}
		windows = append(windows, &pb.UsageWindow{
			Name:        name,
			Model:       model,
			UsedPercent: 100 * window.Utilization,
			ResetsAt:    harness.UnixTime(window.ResetsAt),
		})
	}
	return windows
}
