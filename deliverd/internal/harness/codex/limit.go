package codex

import (
	"cmp"
	"fmt"
	"regexp"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

var planSpent = regexp.MustCompile(`"usageLimitExceeded"`)

// windowNames are Claude Code's, so that both read alike.
var windowNames = map[int64]string{5 * 60: "five_hour", 7 * 24 * 60: "seven_day"}

type rateLimits struct{ Primary, Secondary window }

type window struct {
	UsedPercent                  float64
	WindowDurationMins, ResetsAt int64
}

func (l rateLimits) windows() (windows []*pb.UsageWindow) {
	for _, w := range []window{l.Primary, l.Secondary} {
		if w != (window{}) {
			name := cmp.Or(windowNames[w.WindowDurationMins], fmt.Sprintf("%d_minute", w.WindowDurationMins))
			windows = append(windows, &pb.UsageWindow{Name: name, UsedPercent: w.UsedPercent, ResetsAt: harness.UnixTime(w.ResetsAt)})
		}
	}
	return windows
}

// resetsAt is when the last of the spent windows resets, or 0.
func (l rateLimits) resetsAt() (at int64) {
	for _, w := range []window{l.Primary, l.Secondary} {
		if w.UsedPercent >= 100 {
			at = max(at, w.ResetsAt)
		}
	}
	return at
}
