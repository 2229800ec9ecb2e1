package planner

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// noteWait shows why a run waits, or for nil that it no longer does.
func (b *book) noteWait(u *underWay, run *pb.ScheduleRun, reason *pb.Fault) {
	var waiting *pb.ScheduleRun
	if reason != nil {
		waiting = proto.CloneOf(run)
		waiting.Reason, waiting.ReasonMessage = reason.GetCode(), reason.GetMessage()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if proto.Equal(waiting, u.waiting) {
		return
	}
	u.waiting = waiting
	if err := b.log.Changed(b.living, changeKind, b.holder.ID); err != nil && b.living.Err() == nil {
		slog.Warn("announce that a run waits", "holder", b.holder, "error", err)
	}
}

// Cancel calls off a run that waits, and returns when that has been recorded.
func (p *Planner) Cancel(ctx context.Context, holder schedule.Holder, id, runID string) error {
	var over <-chan struct{}
	err := p.openEntry(ctx, holder, id, func(b *book, _ *entry) error {
		if u := b.running[id]; u != nil && u.waiting != nil && u.waiting.GetId() == runID {
			u.callOff(schedule.ErrCancelled)
			over = u.over
		}
		return nil
	})
	if err != nil {
		return err
	}
	if over != nil {
		select {
		case <-over:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// For a repeat of the request, this is what came of the first.
	runs, err := p.Runs(ctx, holder, id, 0)
	isCancelled := func(run *pb.ScheduleRun) bool {
		return run.GetId() == runID && run.GetReason() == schedule.ErrCancelled.Code
	}
	if err == nil && !slices.ContainsFunc(runs, isCancelled) {
		return fault.Conflict("SCHEDULE_RUN_NOT_WAITING", "This run does not wait. The schedule's history says what became of it.")
	}
	return err
}

// WaitingCommands gives every holder's commands that wait, oldest first.
func (p *Planner) WaitingCommands() (all []*pb.WaitingCommand) {
	for _, b := range p.allBooks() {
		b.mu.Lock()
		for id, u := range b.running {
			if u.waiting != nil && u.schedule.Command != nil {
				all = append(all, &pb.WaitingCommand{
					BotId:      b.holder.ID,
					ScheduleId: id,
					Title:      schedule.Title(u.schedule),
					Run:        u.waiting,
				})
			}
		}
		b.mu.Unlock()
	}
	slices.SortFunc(all, func(a, b *pb.WaitingCommand) int {
		return cmp.Or(a.GetRun().GetDueAt().AsTime().Compare(b.GetRun().GetDueAt().AsTime()),
			cmp.Compare(a.GetRun().GetId(), b.GetRun().GetId()))
	})
	return all
}
