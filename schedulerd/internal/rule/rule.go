// Package rule works out when a schedule is due.
//
// A calendar knows only clock readings, held as UTC times so that no offset can touch them. A zoned
// rule turns these into moments, and so daylight saving is dealt with once for every kind.
package rule

import (
	"time"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// lastYear is the last that a time in JSON can have.
const lastYear = 9999

// A Rule gives due times.
type Rule interface {
	// Next gives the first due time after a moment, or the zero time if there is none.
	Next(after time.Time) time.Time
}

// Compile checks a timing and gives its rule. It also gives the timing as it is stored: tidied, with
// its defaults, and without the fields of other kinds.
func Compile(given *pb.Timing) (Rule, *pb.Timing, error) {
	var days calendar
	var err error
	stored := &pb.Timing{Kind: given.GetKind()}
	switch given.GetKind() {
	case pb.ScheduleKind_SCHEDULE_KIND_ONCE:
		at, err := compileOnce(given, stored)
		return at, stored, err
	case pb.ScheduleKind_SCHEDULE_KIND_CRON:
		days, err = compileCron(given, stored)
	case pb.ScheduleKind_SCHEDULE_KIND_INTERVAL_DAYS:
		days, err = compileDays(given, stored)
	case pb.ScheduleKind_SCHEDULE_KIND_INTERVAL_HOURS:
		days, err = compileHours(given, stored)
	default:
		err = fault.Invalid("SCHEDULE_KIND_INVALID", "kind must be one of once, cron, interval_days, interval_hours.")
	}
	if err != nil {
		return nil, nil, err
	}
	zone, err := loadZone(given.GetTimezone())
	if err != nil {
		return nil, nil, err
	}
	stored.Timezone = new(zone.String())
	return zoned{days, zone}, stored, nil
}

// Upcoming gives up to count due times after a moment.
func Upcoming(r Rule, after time.Time, count int) (times []time.Time) {
	for due := r.Next(after); !due.IsZero() && len(times) < count; due = r.Next(due) {
		times = append(times, due)
	}
	return times
}

// Latest gives the last count due times that are after from and not after until, oldest first. It
// looks back only as far as it must: a year of downtime can hold millions.
func Latest(r Rule, from, until time.Time, count int) []time.Time {
	for seconds := int64(count); ; seconds *= 2 {
		start := time.Unix(until.Unix()-seconds, 0)
		reachesFrom := !start.After(from)
		if reachesFrom {
			start = from
		}
		var times []time.Time
		for due := r.Next(start); !due.IsZero() && !due.After(until); due = r.Next(due) {
			times = append(times, due)
		}
		if reachesFrom || len(times) >= count {
			return times[max(0, len(times)-count):]
		}
	}
}
