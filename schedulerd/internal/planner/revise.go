package planner

import (
	"context"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/merge"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// Revise is Set for a schedule that was edited from a base: what has changed since then stays.
func (p *Planner) Revise(
	ctx context.Context, holder schedule.Holder, sent *pb.Schedule, from *pb.EditBase,
) (saved *pb.Schedule, err error) {
	err = p.openEntry(ctx, holder, sent.GetId(), func(b *book, old *entry) error {
		merged := proto.CloneOf(sent)
		if err := merge.Rebase(merged, b.viewLocked(old), from, nil); err != nil {
			return err
		}
		wanted, err := schedule.Check(holder.Kind, merged)
		if err != nil {
			return err
		}
		wanted.LastRunAt, wanted.NextRunAt, wanted.Extra = nil, nil, old.Extra
		// A bot may have written another command into the file meanwhile, which nobody has approved.
		saved, err = b.setLocked(ctx, wanted, wanted.GetCommand() == sent.GetCommand())
		return err
	})
	return saved, err
}
