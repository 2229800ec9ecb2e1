package claude

import (
	"maps"
	"slices"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// rateLimit is the state of a subscription. Claude Code 2.1 reports it when it changes, and never for an API key.
type rateLimit struct {
	Status         string
	ResetsAt       int64
	UnifiedWindows map[string]struct {
		Utilization float64
		ResetsAt    int64
	}
}

func (l rateLimit) windows() (windows []*pb.UsageWindow) {
	for _, name := range slices.Sorted(maps.Keys(l.UnifiedWindows)) {
		window := l.UnifiedWindows[name]
		windows = append(windows, &pb.UsageWindow{Name: name, UsedPercent: 100 * window.Utilization, ResetsAt: harness.UnixTime(window.ResetsAt)})
	}
	return windows
}
