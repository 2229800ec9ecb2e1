package rule

import (
	"cmp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Time zones must not depend on the machine.

	"bellteam/internal/fault"
	"bellteam/internal/settings"
	pb "bellteam/proto/bellteam/v1"
)

const day = 24 * time.Hour

// zones keeps one copy of each zone's table, however many schedules use it.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	name = cmp.Or(strings.TrimSpace(name), settings.DefaultTimeZone)
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fault.Invalid("SCHEDULE_TIMEZONE_INVALID",
			"There is no time zone %.100q. Give an IANA name with its capitals, such as Asia/Tokyo, America/New_York or UTC.", name)
	}
	zones.Store(name, zone)
	return zone, nil
}

// DefaultZone gives a zone to a timing that names none.
func DefaultZone(timing *pb.Timing, zone string) {
	if timing != nil && strings.TrimSpace(timing.GetTimezone()) == "" {
		timing.Timezone = &zone
	}
}

// A calendar picks out clock readings.
type calendar interface {
	// first gives the first of its readings that is not before from, or the zero time.
	first(from time.Time) time.Time
	// namesTimeOfDay is false for one that is due in every hour. Such a rule keeps its pace through a
	// change of the clocks, where skipping the repeated hour would leave a hole.
	namesTimeOfDay() bool
}

// zoned is a calendar as read from the clocks of one zone. A time of day that the clocks jump over is
// due as they land, and one that they show twice is due the first time.
type zoned struct {
	calendar
	zone *time.Location
}

// Next goes through the zone's periods, in each of which the offset is fixed.
func (z zoned) Next(after time.Time) time.Time {
	for from := after.UTC().Truncate(time.Second).Add(time.Second); from.Year() <= lastYear; {
		start, end := z.period(from)
		offset := z.offset(from)
		lowest := from.Add(offset)
		if z.namesTimeOfDay() && !start.IsZero() {
			// Taking up where the period before left off covers a gap, and leaves out a repeat.
			leftOff := start.Add(z.offset(start.Add(-time.Second)))
			if from.Equal(start) || leftOff.After(lowest) {
				lowest = leftOff
			}
		}
		reading := z.first(lowest)
		switch due := reading.Add(-offset); {
		case reading.IsZero() || due.Year() > lastYear:
			return time.Time{}
		case due.Before(from):
			return from
		case end.IsZero() || due.Before(end):
			return due
		}
		from = end
	}
	return time.Time{}
}

// period gives the bounds of the time around a moment in which the offset stays the same.
func (z zoned) period(moment time.Time) (start, end time.Time) {
	start, end = moment.In(z.zone).ZoneBounds()
	// Beyond a zone's table Go ends a period with the year, and takes every year to have 365 days.
	if !end.IsZero() && !end.After(moment) {
		end = moment.Truncate(day).Add(day)
	}
	return start.UTC(), end.UTC()
}

func (z zoned) offset(moment time.Time) time.Duration {
	_, seconds := moment.In(z.zone).Zone()
	return time.Duration(seconds) * time.Second
}
