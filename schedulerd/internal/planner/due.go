package planner

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/go-co-op/gocron/v2"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/rule"
	"bellteam/schedulerd/internal/schedule"
)

const (
	// missedListed is how many missed times get a record each. Those before them share one.
	missedListed = 100
	// absentRest keeps a folder that is no bot or room from being asked about at every sweep.
	absentRest = 30 * time.Second
)

// armLocked sets the alarm for the earliest due time. If that goes wrong, the next sweep steps in.
func (b *book) armLocked() {
	b.earliest = 0
	for _, e := range b.entries {
		if e.due != 0 && (b.earliest == 0 || e.due < b.earliest) {
			b.earliest = e.due
		}
	}
	if b.earliest == 0 {
		_ = b.alarms.RemoveJob(b.alarm) // It may never have been set.
		return
	}
	set := func(when gocron.OneTimeJobStartAtOption) error {
		_, err := b.alarms.Update(b.alarm, gocron.OneTimeJob(when), gocron.NewTask(b.fire), gocron.WithStartAtGrace(time.Hour))
		return err
	}
	err := set(gocron.OneTimeJobStartDateTime(b.earliest.time()))
	if errors.Is(err, gocron.ErrOneTimeJobStartDateTimePast) {
		err = set(gocron.OneTimeJobStartImmediately())
	}
	if err != nil {
		slog.Warn("set an alarm", "holder", b.holder, "error", err)
	}
}

func (b *book) isDueLocked() bool { return b.earliest != 0 && b.earliest <= millisOf(b.clock.Now()) }

// fire starts what is due. What cannot be claimed now stays due, and is caught up with later.
func (b *book) fire() {
	b.firing.Lock()
	defer b.firing.Unlock()
	ctx := b.living
	name, absence := b.world.Confirm(ctx, b.holder)
	b.mu.Lock()
	defer b.mu.Unlock()
	if absence != nil {
		if !fault.Is(absence, rpc.CodeUnavailable) {
			b.rest = absentRest
		}
		return
	}
	if b.name = name; b.refreshLocked(ctx, amendment{}) != nil {
		return
	}
	if err := b.claimLocked(ctx, b.clock.Now()); err == nil {
		b.armLocked()
	} else if ctx.Err() == nil {
		slog.Warn("claim the due schedules", "holder", b.holder, "error", err)
	}
}

// A claim is a schedule's step past its due times.
type claim struct {
	entry *entry
	after state
	// run is nil if there is nothing to start.
	run *pb.ScheduleRun
}

func (b *book) claimLocked(ctx context.Context, now time.Time) error {
	var claims []*claim
	for _, e := range b.entries {
		if e.due != 0 && e.due <= millisOf(now) {
			claims = append(claims, &claim{entry: e, after: e.state})
		}
	}
	if len(claims) == 0 {
		return nil
	}
	err := b.log.Write(ctx, func(tx *changelog.Tx) error {
		for _, c := range claims {
			if err := b.accountLocked(ctx, tx, c, now); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(claims, func(a, b *claim) int { return cmp.Compare(a.after.accounted, b.after.accounted) })
	for _, c := range claims {
		if c.entry.state, c.entry.wasOverdue = c.after, false; c.run != nil {
			b.startLocked(b.job(c.entry, c.run), c.run, c.run.GetLateReason() != "")
		}
	}
	b.behind = true
	return nil
}

// accountLocked records every due time up to now: the last as the run, and the others as missed.
func (b *book) accountLocked(ctx context.Context, tx *changelog.Tx, c *claim, now time.Time) error {
	e := c.entry
	passed := []*pb.ScheduleRun{b.dueRun(e, e.due)}
	later := rule.Latest(e.Rule, e.due.time(), now, missedListed+2)
	if len(later) == missedListed+2 {
		passed[0].Through, later = millisOf(later[0]).proto(), later[1:]
	}
	for _, due := range later {
		passed = append(passed, b.dueRun(e, millisOf(due)))
	}
	last := passed[len(passed)-1]
	if isLate(last, now) {
		last.LateReason = b.whyOverdueLocked(e, last).Code
	}
	for _, missed := range passed[:len(passed)-1] {
		why := b.whyOverdueLocked(e, missed)
		missed.Status, missed.Reason, missed.ReasonMessage = pb.RunStatus_RUN_STATUS_MISSED, why.Code, why.Message
		if _, err := addRun(ctx, tx, b.job(e, missed), missed); err != nil {
			return err
		}
	}
	starts, err := b.beginLocked(ctx, tx, e, last, now)
	if err != nil {
		return err
	}
	if starts {
		c.run, c.after.lastRun = last, millisOf(now)
	}
	c.after.accounted, c.after.due = millisOf(last.GetDueAt().AsTime()), millisOf(e.Rule.Next(now))
	return writeState(ctx, tx, b.holder, e.GetId(), c.after)
}

// whyOverdueLocked says why a run was not claimed when it was due.
func (b *book) whyOverdueLocked(e *entry, run *pb.ScheduleRun) *fault.Error {
	switch {
	case e.wasOverdue:
		return fault.Conflict("TIME_HAD_PASSED", "This time had passed when the schedule was set.")
	case b.brokenAt >= millisOf(run.GetDueAt().AsTime()):
		return fault.Conflict("FILE_WAS_BROKEN", "schedule.json could not be read at this time.")
	}
	return fault.Conflict("SERVER_WAS_AWAY", "BellTeam was not running at this time, or its clock skipped it.")
}

func (b *book) dueRun(e *entry, due millis) *pb.ScheduleRun {
	parts := []string{"run", b.holder.String(), e.GetId(), strconv.FormatInt(int64(due), 10)}
	if e.era > 0 {
		parts = append(parts, strconv.Itoa(e.era))
	}
	return &pb.ScheduleRun{Id: rpc.DeriveID(parts...), DueAt: due.proto()}
}

// beginLocked records a run, as skipped if the one before is under way. It reports whether to start
// it, which is not so for one that has been recorded before.
func (b *book) beginLocked(
	ctx context.Context, tx *changelog.Tx, e *entry, run *pb.ScheduleRun, now time.Time,
) (starts bool, err error) {
	if b.running[e.GetId()] == nil {
		run.Status, run.StartedAt = pb.RunStatus_RUN_STATUS_RUNNING, millisOf(now).proto()
	} else {
		run.Status, run.LateReason = pb.RunStatus_RUN_STATUS_SKIPPED, ""
		run.Reason, run.ReasonMessage = "SCHEDULE_OVERLAP", "The run before it was still waiting or under way."
	}
	added, err := addRun(ctx, tx, b.job(e, run), run)
	if err != nil {
		return false, err
	}
	tx.Changed(changeKind, b.holder.ID)
	return added && run.GetStatus() == pb.RunStatus_RUN_STATUS_RUNNING, pruneRuns(ctx, tx, b.holder, e.GetId())
}

func (b *book) job(e *entry, run *pb.ScheduleRun) schedule.Job {
	return schedule.Job{RunID: run.GetId(), Holder: b.holder, Schedule: e.Schedule, Approved: e.approved == commandDigest(e.Schedule)}
}
