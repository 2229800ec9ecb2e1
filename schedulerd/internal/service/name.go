package service

import (
	"context"
	"slices"
	"strings"

	"bellteam/internal/content/naming"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// idOf takes a schedule's id or its name. What no schedule has comes back unchanged, for the planner to refuse.
func (s Service) idOf(ctx context.Context, holder schedule.Holder, reference string) (string, error) {
	all, err := s.Planner.List(ctx, holder)
	if err != nil || slices.ContainsFunc(all, func(one *pb.Schedule) bool { return one.GetId() == reference }) {
		return reference, err
	}
	var ids []string
	for _, found := range naming.Matches(all, reference, func(one *pb.Schedule) []string { return []string{one.GetName()} }) {
		ids = append(ids, found.GetId())
	}
	switch len(ids) {
	case 0:
		return reference, nil
	case 1:
		return ids[0], nil
	default:
		return "", fault.Invalid("SCHEDULE_AMBIGUOUS",
			"Several schedules are called %.100q. Use the id of one: %s.", reference, strings.Join(ids, ", "))
	}
}
