package planner

import (
	"context"
	"slices"
	"time"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

// noteClock counts a clock that has been set back, and a start, before which it may have been.
func (p *Planner) noteClock() {
	now := millisOf(p.clock.Now())
	if p.sweptAt == 0 || now < p.sweptAt {
		p.settings++
	}
	p.sweptAt = now
}

// recoverLocked brings back to the present the schedules that a clock which ran ahead has left in the future.
// It waits while the clock may be the one that is wrong now, as before a machine has learnt the time.
func (b *book) recoverLocked(ctx context.Context) error {
	now := b.clock.Now()
	if b.settingsSeen == b.settings || b.log.Jump(now) < 0 {
		return nil
	}
	for _, e := range slices.Clone(b.entries) {
		if !e.isParked(now) {
			continue
		}
		if err := b.forgetFuture(ctx, e.GetId(), now); err != nil {
			return err
		}
		wanted := schedule.Entry{Schedule: e.view(), Rule: e.Rule, Extra: e.Extra}
		// A single time that ran early has switched itself off, and is still to come.
		if at := millisOf(e.GetTiming().GetAt().AsTime()); at == e.accounted && at > millisOf(now) {
			wanted.Enabled = new(true)
		}
		_, err := b.putLocked(ctx, wanted, func(s *state) {
			s.plan = ""
			s.accounted, s.lastRun = min(s.accounted, millisOf(now)), min(s.lastRun, millisOf(now))
			s.era++
		})
		if err != nil {
			return err
		}
	}
	b.settingsSeen = b.settings
	return nil
}

// isParked reports whether the state was worked out by a clock that was far ahead of now.
func (e *entry) isParked(now time.Time) bool {
	horizon := millisOf(now.Add(wrongClock))
	if max(e.accounted, e.lastRun) > horizon {
		return true
	}
	return e.due > horizon && e.due > millisOf(e.Rule.Next(horizon.time()))
}

// forgetFuture removes the records which say that times still to come were missed or skipped.
func (b *book) forgetFuture(ctx context.Context, id string, now time.Time) error {
	return b.log.Write(ctx, func(tx *changelog.Tx) error {
		runs, err := sqlite.All(ctx, tx, sqlite.Message[pb.ScheduleRun],
			`SELECT run FROM runs WHERE holder = ? AND schedule_id = ?`, b.holder.String(), id)
		for _, run := range runs {
			isUnrun := run.GetStatus() == pb.RunStatus_RUN_STATUS_MISSED || run.GetStatus() == pb.RunStatus_RUN_STATUS_SKIPPED
			if err == nil && isUnrun && (run.GetDueAt().AsTime().After(now) || run.GetThrough().AsTime().After(now)) {
				err = tx.Exec(ctx, `DELETE FROM runs WHERE id = ?`, run.GetId())
			}
		}
		return err
	})
}
