package planner_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/schedule"
)

const everyMinute, hourly = "* * * * *", "0 * * * *"

func TestDowntimeGivesOneCatchUpRunAndRecordsTheRestAsMissed(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", everyMinute, "hello")
		r.pass(time.Minute)
		if run := r.history(id)[0]; !run.GetStartedAt().AsTime().Equal(run.GetDueAt().AsTime()) {
			r.t.Errorf("the run did not start on time: %v", run)
		}
		r.down(3*time.Minute + 30*time.Second)
		r.pass(30 * time.Second)
		r.historyIs(id, "00:01 ok", "00:02 missed", "00:03 missed", "00:04 ok", "00:05 ok")
	})
}

func TestYearsOfDowntimeLeaveAShortHistoryWithNoHole(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", "* * * * * *", "hello")
		first := r.get(id).GetNextRunAt().AsTime()
		r.down(3 * 365 * 24 * time.Hour)
		runs := r.history(id)
		if len(runs) != 102 || len(r.performed) != 1 || !runs[0].GetDueAt().AsTime().Equal(first) ||
			runs[1].GetDueAt().AsTime().Sub(runs[0].GetThrough().AsTime()) != time.Second {
			r.t.Errorf("%d runs, %d performed, beginning with %v", len(runs), len(r.performed), runs[:2])
		}
	})
}

func TestAClockThatIsSetBackRepeatsNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", everyMinute, "hello")
		r.pass(2 * time.Minute)
		r.clock.move(-2 * time.Minute)
		r.pass(30 * time.Second)
		r.setCron(id, "*/1 * * * *", "edited")
		r.down(0)
		r.pass(150 * time.Second)
		r.historyIs(id, "00:01 ok", "00:02 ok", "00:03 ok")
	})
}

func TestAClockThatJumpsAheadIsNoticedAndAnEditUndoesAWrongOne(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", hourly, "hello")
		r.clock.move(2 * time.Hour)
		r.pass(3 * time.Second)
		r.historyIs(id, "01:00 missed", "02:00 ok")

		r.clock.move(1000 * time.Hour)
		r.pass(3 * time.Second)
		r.clock.move(-1000 * time.Hour)
		r.setCron(id, "30 * * * *", "hello")
		if next := r.get(id).GetNextRunAt().AsTime(); next.Format(time.DateTime) != "2000-01-01 02:30:00" {
			r.t.Errorf("the next run is at %v", next)
		}
	})
}

func TestARunThatWouldOverlapIsSkippedAndHoldsUpNoOther(t *testing.T) {
	withRig(t, func(r *rig) {
		slow, quick := r.setCron("", everyMinute, "90s"), r.setCron("", everyMinute, "hello")
		r.pass(70 * time.Second)
		r.setCron(slow, everyMinute, "edited during the run")
		r.pass(2 * time.Minute)
		r.historyIs(slow, "00:01 ok", "00:02 skipped", "00:03 ok")
		r.historyIs(quick, "00:01 ok", "00:02 ok", "00:03 ok")
	})
}

func TestARunEndsWhenItsScheduleLeavesTheFileButNotWhileAnEditorSaves(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", "1 0 * * *", "1h")
		r.pass(65 * time.Second)
		saved := r.readFile()
		for _, away := range []struct {
			span time.Duration
			want string
		}{{2 * time.Second, "00:01 running"}, {4 * time.Second, "00:01 failed"}} {
			r.must(os.Remove(mio.File(r.root)))
			r.pass(away.span)
			r.writeFile(saved)
			r.pass(2 * time.Second)
			r.historyIs(id, away.want)
		}
	})
}

func TestARunThatARestartCutsOffIsTakenUpUnderTheSameID(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.set(`{"kind":"once", "at":"1999-12-31T23:00:00Z", "prompt":"10s"}`)
		r.historyIs(id, "23:00 running")
		r.down(0)
		r.set(`{"id":%q, "kind":"once", "at":"1999-12-31T23:00:00Z", "prompt":"edited"}`, id)
		r.pass(time.Minute)
		r.historyIs(id, "23:00 ok")
		if len(slices.Compact(r.performed)) != 1 || r.get(id).GetEnabled() || !strings.Contains(r.readFile(), `"enabled": false`) {
			r.t.Errorf("performed %v, and the file is %s", r.performed, r.readFile())
		}
	})
}

func TestTenFailuresInARowSwitchAScheduleOffAndTellTheOwnerOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", everyMinute, "fail TURN_ERROR")
		r.pass(10 * time.Minute)
		r.down(0)
		r.pass(3 * time.Minute)
		if runs, s := r.history(id), r.get(id); len(runs) != 10 || s.GetEnabled() || s.GetNextRunAt() != nil || s.GetFailures() != 10 {
			r.t.Fatalf("%d runs of %v", len(runs), s)
		}
		r.noticesAre("SCHEDULE_SWITCHED_OFF")
		if told := r.notices[0].GetMessage(); !strings.HasPrefix(told, "The schedule “fail TURN_ERROR” of Mio failed 10 times") {
			r.t.Errorf("the owner was told %q", told)
		}
		_, err := r.Switch(r.request(), mio, id, true)
		r.must(err)
		r.pass(time.Minute)
		r.noticesAre("SCHEDULE_SWITCHED_OFF", "")
		if s := r.get(id); !s.GetEnabled() || s.GetFailures() != 1 {
			r.t.Errorf("after one more failure it is %v", s)
		}
	})
}

func TestRunsThatTheOwnerStopsOrCancelsSwitchNoScheduleOff(t *testing.T) {
	withRig(t, func(r *rig) {
		ids := []string{r.setCron("", everyMinute, "fail STOPPED"), r.setCron("", everyMinute, "fail CANCELLED")}
		r.pass(12 * time.Minute)
		for _, id := range ids {
			if runs, s := r.history(id), r.get(id); len(runs) != 12 || !s.GetEnabled() || s.GetFailures() != 0 {
				r.t.Errorf("%d runs of %v", len(runs), s)
			}
		}
		r.noticesAre()
	})
}

func TestWhatIsDueWhileDeliverdIsDownRunsWhenItIsBack(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", everyMinute, "hello")
		r.away.Store(true)
		r.pass(130 * time.Second)
		r.historyIs(id)
		r.away.Store(false)
		r.pass(3 * time.Second)
		r.historyIs(id, "00:01 missed", "00:02 ok")
	})
}

func TestAFolderInTheTrashIsLeftAloneAndItsSchedulesComeBackWithIt(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", everyMinute, "1h")
		r.pass(time.Minute)
		r.must(os.Rename(r.root.Bot(mio.ID), r.root.Path("trash")))
		r.pass(150 * time.Second)
		r.must(os.Rename(r.root.Path("trash"), r.root.Bot(mio.ID))) // This fails if the folder was made again.
		r.pass(time.Minute)
		r.historyIs(id, "00:01 failed", "00:04 running")
	})
}

func TestHandEditsArePickedUpAndABrokenFileIsLeftAsItIs(t *testing.T) {
	withRig(t, func(r *rig) {
		const file = "\uFEFF{\"note\": 1, \"Schedules\": [\r\n" +
			` {"id": "a", "kind": "cron", "EXPRESSION": "%s", "prompt": "hello", "why": "mine", "nextRunAt": "1999-12-31T23:59:00Z"}]}`
		r.writeFile(fmt.Sprintf(file, everyMinute))
		r.pass(10 * time.Second)
		r.historyIs("a", "23:59 missed", "00:00 ok")
		if saved := r.readFile(); !strings.Contains(saved, `"why": "mine"`) || !strings.Contains(saved, `"note": 1`) ||
			!strings.Contains(saved, `"nextRunAt": "2000-01-01T00:01:00.000Z"`) {
			r.t.Errorf("the file is %s", saved)
		}

		broken := fmt.Sprintf(file, "0 0 30 2 *")
		r.writeFile(broken)
		r.pass(2 * time.Minute)
		err := r.Remove(r.request(), mio, "a")
		if !fault.Is(err, schedule.CodeFileInvalid) || !strings.Contains(err.Error(), "schedule.json, line 2") || r.readFile() != broken {
			r.t.Errorf("removing gave %v, and left %s", err, r.readFile())
		}
		r.writeFile(fmt.Sprintf(file, everyMinute))
		r.noticesAre(schedule.CodeFileInvalid, "")
		r.historyIs("a", "23:59 missed", "00:00 ok", "00:01 missed", "00:02 ok")
	})
}

func TestEveryDueTimeIsRecordedOnceWhateverHappens(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			withRig(t, func(r *rig) {
				random, id := rand.New(rand.NewPCG(seed, 0)), r.setCron("", everyMinute, "hello")
				saved := r.readFile()
				for range 40 {
					span := time.Duration(random.IntN(200_000)) * time.Millisecond
					[]func(){
						func() { r.pass(span) },
						func() { r.down(span) },
						func() { r.clock.move(span) },
						func() { r.clock.move(-span) },
						func() { r.setCron(id, everyMinute, span.String()) },
						func() { r.writeFile(saved) }, // An editor that was left open.
					}[random.IntN(6)]()
				}
				r.pass(30 * time.Minute)
				due, started := time.Date(2000, 1, 1, 0, 1, 0, 0, time.UTC), map[string]bool{}
				for _, run := range r.history(id) {
					if !run.GetDueAt().AsTime().Equal(due) {
						r.t.Fatalf("%v is where the run of %v should be", run, due)
					}
					due = due.Add(time.Minute)
					started[run.GetId()] = run.GetStatus() == pb.RunStatus_RUN_STATUS_OK || run.GetStatus() == pb.RunStatus_RUN_STATUS_RUNNING
					if started[run.GetId()] != slices.Contains(r.performed, run.GetId()) {
						r.t.Errorf("%v is not what happened", run)
					}
				}
				if len(started) < 10 || !due.Equal(r.get(id).GetNextRunAt().AsTime()) || !due.After(r.clock.Now()) {
					r.t.Errorf("%d runs end before %v, at %v, of %v", len(started), due, r.clock.Now(), r.get(id))
				}
			})
		})
	}
}
