package planner

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

const (
	// maxFailures in a row switch a schedule off.
	maxFailures = 10
	// historyLength is how many runs of a schedule are kept.
	historyLength = 500
)

// addRun reports false, and stores nothing, for a run that is known.
func addRun(ctx context.Context, tx *changelog.Tx, job schedule.Job, run *pb.ScheduleRun) (bool, error) {
	var running any
	if run.GetStatus() == pb.RunStatus_RUN_STATUS_RUNNING {
		running = sqlite.Proto{Message: job.Schedule}
	}
	return sqlite.Changed(tx.ExecContext(ctx,
		`INSERT INTO runs (id, holder, schedule_id, run, running, approved) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		run.GetId(), job.Holder.String(), job.Schedule.GetId(), sqlite.Proto{Message: run}, running, job.Approved))
}

func pruneRuns(ctx context.Context, tx *changelog.Tx, holder schedule.Holder, id string) error {
	return tx.Exec(ctx, `DELETE FROM runs WHERE holder = ?1 AND schedule_id = ?2 AND running IS NULL AND position <= (
		SELECT position FROM runs WHERE holder = ?1 AND schedule_id = ?2 ORDER BY position DESC LIMIT 1 OFFSET ?3)`,
		holder.String(), id, historyLength)
}

func (p *Planner) resume(ctx context.Context) error {
	type unfinished struct {
		job schedule.Job
		run *pb.ScheduleRun
	}
	all, err := sqlite.All(ctx, p.log, func(rows *sql.Rows) (unfinished, error) {
		var holder string
		u := unfinished{schedule.Job{Schedule: new(pb.Schedule)}, new(pb.ScheduleRun)}
		err := rows.Scan(&u.job.RunID, &holder, sqlite.Proto{Message: u.run}, sqlite.Proto{Message: u.job.Schedule}, &u.job.Approved)
		u.job.Holder = schedule.ParseHolder(holder)
		return u, err
	}, `SELECT id, holder, run, running, approved FROM runs WHERE running IS NOT NULL ORDER BY position`)
	slices.SortStableFunc(all, func(a, b unfinished) int { return a.run.GetDueAt().AsTime().Compare(b.run.GetDueAt().AsTime()) })
	for _, u := range all {
		b := p.book(u.job.Holder)
		b.mu.Lock()
		b.startLocked(u.job, u.run, u.run.GetStartedAt() == nil || u.run.GetLateReason() != "")
		b.mu.Unlock()
	}
	return err
}

// underWay is a run that has begun and not ended. Its book's lock guards it.
type underWay struct {
	job schedule.Job
	// run is as it is stored.
	run     *pb.ScheduleRun
	callOff context.CancelCauseFunc
	// number orders the runs that have one due time.
	number int
	// held says that the run was kept from its time, as by a pause. The holder's later runs go after it.
	held bool
	// hasWaited says that there has been time to edit the schedule since the run fell due.
	hasWaited bool
	// handedOver says that its prompt is with deliverd, which keeps prompts in order.
	handedOver bool
	// over is closed when the run's end has been recorded, or the planner has stopped.
	over chan struct{}
	// waiting is the run with its reason, while it waits. It is not stored: a job that is taken up again says it anew.
	waiting *pb.ScheduleRun
	// orphaned says that the last sweep did not find its schedule.
	orphaned bool
}

// endOrphansLocked calls off the runs whose schedules have left the file. It takes two sweeps to agree,
// since some editors move a file away while they save it.
func (b *book) endOrphansLocked() {
	for id, u := range b.running {
		isGone := b.findLocked(id) == nil
		if isGone && u.orphaned {
			u.callOff(schedule.ErrRemoved)
		}
		u.orphaned = isGone
	}
}

// startLocked gives a run a goroutine of its own, so that it holds up no other unless it is held.
func (b *book) startLocked(job schedule.Job, run *pb.ScheduleRun, held bool) *underWay {
	ctx, end := context.WithCancelCause(b.living)
	b.begun++
	u := &underWay{job: job, run: run, callOff: end, number: b.begun, held: held, over: make(chan struct{})}
	u.hasWaited = run.GetStartedAt() == nil
	b.running[job.Schedule.GetId()] = u
	job.Waits = func(reason *pb.Fault) { b.noteWait(u, reason) }
	job.AwaitTurn = func(ctx context.Context) (bool, error) { return b.awaitTurn(ctx, u) }
	b.spawn(func() {
		defer close(u.over)
		defer end(nil)
		output, err := b.world.Perform(ctx, job)
		switch {
		case err == nil:
		case schedule.IsCalledOff(ctx):
			err = context.Cause(ctx)
		case ctx.Err() != nil:
			return
		case fault.From(err).Code == fault.CodeInternal:
			slog.Error("run a schedule", "holder", b.holder, "schedule", job.Schedule.GetId(), "error", err)
		}
		// A full disk must not leave the schedule running for ever.
		for b.finish(u, output, err) != nil {
			select {
			case <-b.living.Done():
				return
			case <-b.clock.After(sweepEvery):
			}
		}
		b.world.Forget(job)
	})
	return u
}

// ended gives the record of a run that is over.
func (u *underWay) ended(now time.Time, output string, failure error) *pb.ScheduleRun {
	run := proto.CloneOf(u.run)
	run.Status, run.Output, run.EndedAt = pb.RunStatus_RUN_STATUS_OK, output, millisOf(now).proto()
	if failure != nil {
		shown := fault.From(failure)
		run.Status, run.Reason, run.ReasonMessage = pb.RunStatus_RUN_STATUS_FAILED, shown.Code, shown.Message
		if shown.Code == "ROOM_ARCHIVED" {
			run.Status = pb.RunStatus_RUN_STATUS_SKIPPED
		}
	}
	switch {
	case run.GetStartedAt() != nil:
	case failure == nil: // The end of its wait was not seen.
		markStart(run, now)
	default:
		run.LateReason = ""
	}
	return run
}

// finish records a run's end. One that was called off by an edit gets a successor, which does what the schedule now says.
func (b *book) finish(u *underWay, output string, failure error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, id := context.WithoutCancel(b.living), u.job.Schedule.GetId()
	_ = b.refreshLocked(ctx, amendment{}) // A run that was taken up again can end before the first sweep.
	e, run := b.findLocked(id), u.ended(b.clock.Now(), output, failure)
	var after state
	var successor *pb.ScheduleRun
	if e != nil {
		after = e.state
		if run.GetReason() == schedule.ErrEdited.Code && u.cancellation(e) == nil {
			successor = proto.CloneOf(u.run)
			successor.Id = rpc.DeriveID("run", "in place of", run.GetId())
		}
	}
	err := b.log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(changeKind, b.holder.ID)
		err := tx.Exec(ctx, `UPDATE runs SET run = ?, running = NULL WHERE id = ?`, sqlite.Proto{Message: run}, run.GetId())
		if err == nil && successor != nil {
			_, err = addRun(ctx, tx, b.job(e, successor), successor)
		}
		if err != nil || e == nil || !counts(run) {
			return err
		}
		if after.failures++; run.GetStatus() == pb.RunStatus_RUN_STATUS_OK {
			after.failures = 0
		}
		if after.failures >= maxFailures && after.due != 0 {
			after.due = 0
			if err := b.postNotice(ctx, tx, b.switchedOff(e, run)); err != nil {
				return err
			}
		}
		return writeState(ctx, tx, b.holder, id, after)
	})
	if err != nil {
		return err
	}
	delete(b.running, id)
	b.line.Wake()
	if e != nil {
		b.behind = b.behind || after.due != e.due
		e.state = after
	}
	if successor != nil {
		b.startLocked(b.job(e, successor), successor, u.held).number = u.number
	}
	return nil
}

// counts is false for a run that the owner began, ended or ruled out, which adds no failure and clears none.
func counts(run *pb.ScheduleRun) bool {
	return !run.GetManual() && run.GetStatus() != pb.RunStatus_RUN_STATUS_SKIPPED &&
		run.GetReason() != "STOPPED" && !schedule.IsCallOff(run.GetReason())
}

func (b *book) switchedOff(e *entry, last *pb.ScheduleRun) *pb.Notice {
	return b.notice(b.failingTopic(e.GetId()), "SCHEDULE_SWITCHED_OFF", fmt.Sprintf(
		"The schedule “%s” of %s failed %d times in a row and has been switched off. The last time: %s Switch it on again when that is mended.",
		schedule.Title(e.Schedule), cmp.Or(b.name, b.holder.ID), maxFailures, last.GetReasonMessage()))
}
