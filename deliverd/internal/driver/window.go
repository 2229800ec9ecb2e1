package driver

import (
	"slices"

	pb "bellteam/proto/bellteam/v1"
)

// MergeWindows brings known up to date with a report, which may name only some of a subscription's windows.
func MergeWindows(known, reported []*pb.UsageWindow) []*pb.UsageWindow {
	for _, window := range reported {
		at := slices.IndexFunc(known, func(old *pb.UsageWindow) bool {
			return old.GetName() == window.GetName() && old.GetModel() == window.GetModel()
		})
		if at >= 0 {
			known[at] = window
		} else {
			known = append(known, window)
		}
	}
	return known
}
