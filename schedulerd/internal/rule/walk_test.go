package rule_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bellteam/schedulerd/internal/rule"
)

func TestMain(m *testing.M) {
	// The command line can override these.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

// Among them: half-hour and two-hour changes, changes at midnight, in Ramadan, and of a whole day.
var zoneNames = strings.Fields(`UTC Asia/Tokyo America/New_York America/Los_Angeles America/St_Johns America/Havana
	America/Sao_Paulo America/Santiago America/Asuncion America/Nuuk America/Caracas Europe/London Europe/Dublin
	Europe/Berlin Europe/Moscow Africa/Casablanca Africa/Cairo Asia/Tehran Asia/Beirut Asia/Gaza Asia/Kathmandu
	Asia/Pyongyang Australia/Sydney Australia/Lord_Howe Pacific/Chatham Pacific/Apia Antarctica/Troll`)

const walkSpan = 5 * 24 * time.Hour

// A model says of each clock reading whether it is due, without looking for the next one.
type model struct {
	timing    string
	matches   func(reading time.Time) bool
	everyHour bool
}

func reading(moment time.Time, zone *time.Location) time.Time {
	local := moment.In(zone)
	return time.Date(local.Year(), local.Month(), local.Day(), local.Hour(), local.Minute(), 0, 0, time.UTC)
}

// walk watches the zone's clock minute by minute. A time of day is due when the clock first reaches
// or passes it.
func (m model) walk(zone *time.Location, from time.Time) (due []time.Time) {
	warmUp := from.Add(-48 * time.Hour)
	reached := reading(warmUp, zone)
	for moment := warmUp; moment.Before(from.Add(walkSpan)); moment = moment.Add(time.Minute) {
		now, isDue := reading(moment, zone), false
		for reached.Before(now) {
			reached = reached.Add(time.Minute)
			isDue = isDue || m.matches(reached)
		}
		if m.everyHour {
			isDue = m.matches(now)
		}
		if isDue && moment.After(from) {
			due = append(due, moment)
		}
	}
	return due
}

// column draws a field of an expression, and the numbers that it means.
func column(t *rapid.T, name string, least, most int) (string, func(int) bool) {
	if rapid.Bool().Draw(t, name+" is any") {
		return "*", func(int) bool { return true }
	}
	var terms []string
	members := map[int]bool{}
	for range rapid.IntRange(1, 3).Draw(t, name+" terms") {
		low := rapid.IntRange(least, most).Draw(t, "low")
		high, step := rapid.IntRange(low, most).Draw(t, "high"), rapid.IntRange(1, 5).Draw(t, "step")
		terms = append(terms, fmt.Sprintf("%d-%d/%d", low, high, step))
		for n := low; n <= high; n += step {
			members[n] = true
		}
	}
	return strings.Join(terms, ","), func(n int) bool { return members[n] }
}

func hasEveryHour(has func(int) bool) bool {
	for hour := range 24 {
		if !has(hour) {
			return false
		}
	}
	return true
}

func drawCron(t *rapid.T, _ time.Time) model {
	minutes, hasMinute := column(t, "minute", 0, 59)
	hours, hasHour := column(t, "hour", 0, 23)
	days, hasDay := column(t, "day", 1, 28)
	weekdays, hasWeekday := column(t, "weekday", 0, 7)
	last, nth := rapid.Bool().Draw(t, "L") && days != "*", rapid.IntRange(0, 5).Draw(t, "#")
	if last {
		days += ",L"
	}
	if weekdays == "*" {
		nth = 0
	} else if nth > 0 {
		weekdays += fmt.Sprintf(",Sun#%d", nth)
	}
	return model{
		timing:    fmt.Sprintf(`"kind":"cron", "expression":"%s %s %s * %s"`, minutes, hours, days, weekdays),
		everyHour: hasEveryHour(hasHour),
		matches: func(r time.Time) bool {
			if !hasMinute(r.Minute()) || !hasHour(r.Hour()) {
				return false
			}
			byDay := hasDay(r.Day()) || (last && r.AddDate(0, 0, 1).Day() == 1)
			byWeekday := hasWeekday(int(r.Weekday())) || (r.Weekday() == time.Sunday && (hasWeekday(7) || (r.Day()-1)/7+1 == nth))
			if days == "*" || weekdays == "*" {
				return byDay && byWeekday
			}
			return byDay || byWeekday
		},
	}
}

func drawDays(t *rapid.T, from time.Time) model {
	interval, hour, minute := rapid.IntRange(1, 4).Draw(t, "days"), rapid.IntRange(0, 23).Draw(t, "hour"), rapid.IntRange(0, 59).Draw(t, "minute")
	start := time.Date(from.Year(), from.Month(), from.Day()+rapid.IntRange(-800, 3).Draw(t, "start"), hour, minute, 0, 0, time.UTC)
	return model{
		timing: fmt.Sprintf(`"kind":"interval_days", "intervalDays":%d, "startDate":%q, "time":%q`, interval, start.Format(time.DateOnly), start.Format("15:04")),
		matches: func(r time.Time) bool {
			return !r.Before(start) && r.Sub(start)%(time.Duration(interval)*24*time.Hour) == 0
		},
	}
}

func drawHours(t *rapid.T, _ time.Time) model {
	interval, minute := rapid.IntRange(1, 24).Draw(t, "hours"), rapid.IntRange(0, 59).Draw(t, "minute")
	start, end := rapid.IntRange(0, 23).Draw(t, "start"), rapid.IntRange(0, 23).Draw(t, "end")
	hasHour := func(hour int) bool {
		since := (hour - start + 24) % 24
		return since <= (end-start+24)%24 && since%interval == 0
	}
	return model{
		timing:    fmt.Sprintf(`"kind":"interval_hours", "intervalHours":%d, "startHour":%d, "endHour":%d, "minute":%d`, interval, start, end, minute),
		everyHour: hasEveryHour(hasHour),
		matches:   func(r time.Time) bool { return r.Minute() == minute && hasHour(r.Hour()) },
	}
}

// drawMoment is mostly within a few days of a change of the zone's clocks.
func drawMoment(t *rapid.T, zone *time.Location) time.Time {
	moment := time.Date(rapid.IntRange(2005, 2045).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 1, 0, 0, 0, 0, time.UTC)
	if _, change := moment.In(zone).ZoneBounds(); !change.IsZero() {
		moment = change.UTC()
	}
	return moment.Add(-time.Duration(rapid.IntRange(-120, 3*24*60).Draw(t, "minutes before")) * time.Minute).Truncate(time.Minute)
}

func TestRulesAgreeWithAWalkMinuteByMinute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, err := time.LoadLocation(rapid.SampledFrom(zoneNames).Draw(t, "zone"))
		if err != nil {
			t.Fatal(err)
		}
		from := drawMoment(t, zone)
		m := []func(*rapid.T, time.Time) model{drawCron, drawDays, drawHours}[rapid.IntRange(0, 2).Draw(t, "kind")](t, from)
		compiled, err := compile(fmt.Sprintf(`{%s, "timezone":%q}`, m.timing, zone))
		if err != nil {
			t.Fatal(err)
		}
		want, end := m.walk(zone, from), from.Add(walkSpan-time.Second)
		var got []time.Time
		for due := compiled.Next(from); !due.IsZero() && !due.After(end); due = compiled.Next(due) {
			got = append(got, due)
		}
		if !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Fatalf("%s in %s after %v:\n got %v\nwant %v", m.timing, zone, from, got, want)
		}
		count := rapid.IntRange(1, 20).Draw(t, "count")
		if latest := rule.Latest(compiled, from, end, count); !slices.EqualFunc(latest, want[max(0, len(want)-count):], time.Time.Equal) {
			t.Fatalf("the latest %d of %v are not %v", count, want, latest)
		}
	})
}
