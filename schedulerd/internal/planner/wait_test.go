package planner_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	atOne = `"kind":"cron", "expression":"1 0 * * *", "timezone":"UTC"`
	atTwo = `"kind":"cron", "expression":"2 0 * * *", "timezone":"UTC"`
	once  = `"kind":"once", "at":"2000-01-01T00:01:00Z"`
)

func (r *rig) commandsAre(want ...string) {
	r.t.Helper()
	if !slices.Equal(r.commands, want) {
		r.t.Fatalf("the commands were %q, want %q", r.commands, want)
	}
}

// reasonsAre takes runs such as "failed CANCELLED" and "ok PAUSED", where the code says why it failed or was late.
func (r *rig) reasonsAre(id string, want ...string) {
	r.t.Helper()
	var got []string
	for _, run := range r.history(id) {
		got = append(got, strings.TrimSpace(wire.Name(run.GetStatus())+" "+run.GetReason()+run.GetLateReason()))
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the history is %q, want %q", got, want)
	}
}

func TestARunThatWaitsDoesWhatItsScheduleSaysByThen(t *testing.T) {
	put := func(fields string) func(*rig, string) {
		return func(r *rig, id string) { r.set(`{"id":%q, %s}`, id, fields) }
	}
	byHand := func(from, to string) func(*rig, string) {
		return func(r *rig, _ string) { r.writeFile(strings.Replace(r.readFile(), from, to, 1)) }
	}
	switchOff := func(r *rig, id string) {
		if !r.get(id).GetEnabled() {
			r.t.Error("it shows as off already")
		}
		_, err := r.Switch(r.request(), mio, id, false)
		r.must(err)
	}
	whileDown := func(r *rig, id string) {
		r.stop()
		byHand("OLD", "NEW")(r, id)
		r.paused.Store(false)
		r.start()
	}
	replaced, disabled := []string{"failed SCHEDULE_EDITED", "ok PAUSED"}, []string{"failed SCHEDULE_DISABLED"}
	for name, c := range map[string]struct {
		timing  string
		change  func(*rig, string)
		ran     []string
		history []string
	}{
		"edited":              {atOne, put(atOne + `, "command":"NEW"`), []string{"00:06 NEW"}, replaced},
		"one-off edited":      {once, put(once + `, "command":"NEW"`), []string{"00:06 NEW"}, replaced},
		"edited by hand":      {atOne, byHand("OLD", "NEW"), []string{"00:06 NEW"}, replaced},
		"edited while down":   {atOne, whileDown, []string{"00:06 NEW"}, replaced},
		"renamed":             {atOne, put(atOne + `, "command":"OLD", "name":"Mine"`), []string{"00:06 OLD"}, []string{"ok PAUSED"}},
		"switched off":        {atOne, switchOff, nil, disabled},
		"one-off put off":     {once, switchOff, nil, disabled},
		"edited and disabled": {once, put(once + `, "command":"NEW", "enabled":false`), nil, disabled},
		"disabled by hand":    {atOne, byHand(`"enabled": true`, `"enabled": false`), nil, disabled},
		"given another time":  {once, put(atTwo + `, "command":"OLD"`), nil, []string{"failed SCHEDULE_RETIMED"}},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				r.paused.Store(true)
				id := r.set(`{%s, "command":"OLD"}`, c.timing)
				r.pass(6*time.Minute + time.Second)
				c.change(r, id)
				r.resume()
				r.reasonsAre(id, c.history...)
				r.commandsAre(c.ran...)
				if failures := r.get(id).GetFailures(); failures > 0 {
					r.t.Errorf("it counts %d failures", failures)
				}
			})
		})
	}
}

func TestRunsThatWereKeptFromTheirTimesGoInOrder(t *testing.T) {
	for name, c := range map[string]struct {
		keep func(*rig)
		why  string
	}{
		"by a pause": {func(r *rig) {
			r.paused.Store(true)
			r.pass(5 * time.Minute)
			r.down(0)
			r.resume()
		}, "PAUSED"},
		"by downtime": {func(r *rig) { r.down(5 * time.Minute) }, "SERVER_WAS_AWAY"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(r *rig) {
				upload, export := r.set(`{%s, "command":"2m"}`, atTwo), r.set(`{%s, "command":"10m"}`, atOne)
				last := r.set(`{"kind":"once", "at":"2000-01-01T00:08:00Z", "command":"last"}`)
				c.keep(r)
				r.reasonsAre(upload, "running SCHEDULE_IN_LINE")
				r.pass(15 * time.Minute)
				r.commandsAre("00:05 10m", "00:15 2m", "00:17 last")
				r.reasonsAre(export, "ok "+c.why)
				r.reasonsAre(last, "ok SCHEDULE_IN_LINE")

				r.commands = nil
				r.down(23*time.Hour + 30*time.Minute)
				r.pass(30 * time.Minute)
				r.commandsAre("00:01 10m", "00:02 2m")
				r.reasonsAre(upload, "ok "+c.why, "ok")
			})
		})
	}
}

func TestTheHistorySaysWhyARunWasMissedLateOrSkipped(t *testing.T) {
	withRig(t, func(r *rig) {
		id := r.setCron("", "*/5 * * * *", "4m")
		r.down(12 * time.Minute)
		r.pass(5 * time.Minute)
		saved := r.readFile()
		r.writeFile("{")
		r.pass(10 * time.Minute)
		r.writeFile(saved)
		r.pass(3 * time.Second)
		r.reasonsAre(id, "missed SERVER_WAS_AWAY", "ok SERVER_WAS_AWAY", "skipped SCHEDULE_OVERLAP",
			"missed FILE_WAS_BROKEN", "running FILE_WAS_BROKEN")
		r.reasonsAre(r.set(`{%s, "command":"true"}`, once), "ok TIME_HAD_PASSED")
	})
}

func TestSchedulesComeBackFromAStartWithTheClockFarAhead(t *testing.T) {
	withRig(t, func(r *rig) {
		const day = 24 * time.Hour
		daily := r.set(`{%s, "command":"daily"}`, atOne)
		r.set(`{"kind":"cron", "expression":"0 5 3 1 *", "timezone":"UTC", "command":"yearly"}`)
		r.set(`{"kind":"once", "at":"2000-01-01T00:09:00Z", "command":"once"}`)
		r.set(`{%s, "command":"off", "enabled":false}`, atOne)
		r.down(300 * day)
		r.set(`{%s, "command":"new"}`, atTwo)
		r.pass(3 * time.Second)
		r.commands = nil
		r.down(-300 * day)
		r.pass(10 * time.Minute)
		r.commandsAre("00:01 daily", "00:02 new", "00:09 once")
		r.historyIs(daily, "00:01 ok", "00:01 ok")

		r.commands = nil
		r.down(2*day + 4*time.Hour + 45*time.Minute)
		r.pass(10 * time.Minute)
		if !slices.Contains(r.commands, "05:00 yearly") {
			r.t.Errorf("on its day the commands were %q", r.commands)
		}
	})
}

func TestAStartBeforeTheMachineKnowsTheTimeRepeatsNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		const decades = 29 * 365 * 24 * time.Hour
		r.set(`{%s, "command":"daily"}`, atOne)
		r.set(`{%s, "command":"once"}`, once)
		r.pass(5 * time.Minute)
		r.commands = nil
		r.down(-decades)
		r.pass(time.Minute)
		r.clock.move(decades)
		r.pass(time.Minute)
		r.commandsAre()
	})
}

func TestASingleTimeThatWaitsCanBeMovedInTheEditor(t *testing.T) {
	withRig(t, func(r *rig) {
		r.paused.Store(true)
		id := r.set(`{%s, "command":"true"}`, once)
		r.pass(2 * time.Minute)
		edited := r.get(id)
		edited.Timing.At = timestamppb.New(r.clock.Now().Add(5 * time.Minute))
		_, err := r.Revise(r.request(), mio, edited, &pb.EditBase{Base: wire.JSON(map[string]any{"enabled": true})})
		r.must(err)
		r.resume()
		r.pass(10 * time.Minute)
		r.commandsAre("00:07 true")
	})
}
