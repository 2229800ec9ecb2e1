package planner

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// lateAfter is how long after its due time a run still counts as on time.
const lateAfter = time.Minute

func isLate(run *pb.ScheduleRun, now time.Time) bool {
	return now.Sub(run.GetDueAt().AsTime()) > lateAfter
}

// markStart records when a run's wait has ended.
func markStart(run *pb.ScheduleRun, now time.Time) {
	run.StartedAt = millisOf(now).proto()
	if !isLate(run, now) {
		run.LateReason = ""
	}
}

// noteWait takes a job's word for why it waits, or for nil that it no longer does.
func (b *book) noteWait(u *underWay, reason *pb.Fault) {
	b.mu.Lock()
	defer b.mu.Unlock()
	u.handedOver = u.job.Schedule.Command == nil
	b.setWaitLocked(u, reason)
	b.callOffIfOutdatedLocked(u)
	b.line.Wake()
}

func (b *book) setWaitLocked(u *underWay, reason *pb.Fault) {
	now, run := b.clock.Now(), proto.CloneOf(u.run)
	var waiting *pb.ScheduleRun
	if reason != nil {
		// What makes a run late is the wait during which its time runs out.
		if run.GetLateReason() == "" || !isLate(run, now) {
			run.LateReason = reason.GetCode()
		}
		run.StartedAt = nil
		waiting = proto.CloneOf(run)
		waiting.Reason, waiting.ReasonMessage, waiting.LateReason = reason.GetCode(), reason.GetMessage(), ""
		u.hasWaited = true
		u.held = u.held || holdsAll(reason.GetCode())
	} else if run.GetStartedAt() == nil {
		markStart(run, now)
	}
	if proto.Equal(waiting, u.waiting) && proto.Equal(run, u.run) {
		return
	}
	u.run, u.waiting = run, waiting
	b.line.Wake()
	err := b.log.Write(b.living, func(tx *changelog.Tx) error {
		tx.Changed(changeKind, b.holder.ID)
		return tx.Exec(b.living, `UPDATE runs SET run = ? WHERE id = ?`, sqlite.Proto{Message: run}, run.GetId())
	})
	if err != nil && b.living.Err() == nil {
		slog.Warn("record that a run waits", "holder", b.holder, "error", err)
	}
}

// cancellation says why a run that has not begun should not happen at all, or is nil.
func (u *underWay) cancellation(e *entry) error {
	switch was := u.job.Schedule; {
	// A single time switches itself off as it falls due, so only a request can tell that it is meant.
	case was.GetEnabled() && !e.GetEnabled() && e.GetTiming().GetAt() == nil:
		return schedule.ErrSwitchedOff
	case !u.run.GetManual() && !proto.Equal(was.GetTiming(), e.GetTiming()):
		return schedule.ErrRetimed
	}
	return nil
}

// outdatedLocked says why a run that has not begun is no longer what its schedule says, or is nil.
func (b *book) outdatedLocked(u *underWay) error {
	was := u.job.Schedule
	e := b.findLocked(was.GetId())
	if e == nil {
		return nil
	}
	isEdited := was.GetPrompt() != e.GetPrompt() || was.GetCommand() != e.GetCommand() ||
		was.GetTimeoutSeconds() != e.GetTimeoutSeconds() || !slices.Equal(was.GetTargets(), e.GetTargets())
	isApprovedSince := u.waiting.GetReason() == schedule.CodeAwaitsApproval && b.job(e, u.run).Approved
	if cause := u.cancellation(e); cause != nil || !isEdited && !isApprovedSince {
		return cause
	}
	return schedule.ErrEdited
}

func (b *book) callOffIfOutdatedLocked(u *underWay) {
	if cause := b.outdatedLocked(u); cause != nil {
		b.callOffIfWaitingLocked(u, cause)
	}
}

// callOffIfWaitingLocked takes nil for a schedule with no run under way.
func (b *book) callOffIfWaitingLocked(u *underWay, cause error) {
	if u != nil && u.waiting != nil {
		b.callOffLocked(u, cause)
	}
}

func (b *book) callOffLocked(u *underWay, cause error) {
	u.callOff(cause)
	if u.waiting != nil {
		b.leaving = append(b.leaving, u.over)
	}
}

// Cancel calls off a run that waits, and returns when that has been recorded.
func (p *Planner) Cancel(ctx context.Context, holder schedule.Holder, id, runID string) error {
	err := p.openEntry(ctx, holder, id, func(b *book, _ *entry) error {
		if u := b.running[id]; u != nil && u.run.GetId() == runID {
			b.callOffIfWaitingLocked(u, schedule.ErrCancelled)
		}
		return nil
	})
	if err != nil {
		return err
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
			if u.waiting != nil && u.job.Schedule.Command != nil {
				all = append(all, &pb.WaitingCommand{
					BotId:      b.holder.ID,
					ScheduleId: id,
					Title:      schedule.Title(u.job.Schedule),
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
