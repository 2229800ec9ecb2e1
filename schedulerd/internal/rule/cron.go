package rule

import (
	"math/bits"
	"time"
)

// searchYears is the longest wait for a day that does come: a fifth Monday in February, across 2100.
const searchYears = 41

// A set holds numbers from 0 to 63.
type set uint64

func only(n int) set { return 1 << n }

func (s set) has(n int) bool { return s&only(n) != 0 }

// from gives the least member that is not below n, or 64 or more if there is none.
func (s set) from(n int) int { return n + bits.TrailingZeros64(uint64(s>>n)) }

// Special members of the sets of days.
const (
	// lastDay stands among the days of the month for L.
	lastDay = 0
	// everyWeek and lastWeek index cron.weekdays beside the weeks 1 to 5.
	everyWeek, lastWeek = 0, 6
)

type cron struct {
	seconds, minutes, hours, months set
	// A day is due if it is among the days or the weekdays. With neither, every day is.
	days set
	// weekdays has a set for each week of the month.
	weekdays [7]set
}

func (c *cron) namesTimeOfDay() bool { return c.hours != hourField.all() }

func (c *cron) first(from time.Time) time.Time {
	for limit := from.AddDate(searchYears, 0, 0); from.Before(limit); {
		year, month, date := from.Date()
		hour, minute, second := from.Clock()
		switch {
		case !c.months.has(int(month)):
			from = time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
		case !c.hasDay(from):
			from = time.Date(year, month, date+1, 0, 0, 0, 0, time.UTC)
		case !c.hours.has(hour):
			from = time.Date(year, month, date, min(c.hours.from(hour), 24), 0, 0, 0, time.UTC)
		case !c.minutes.has(minute):
			from = time.Date(year, month, date, hour, min(c.minutes.from(minute), 60), 0, 0, time.UTC)
		case !c.seconds.has(second):
			from = time.Date(year, month, date, hour, minute, min(c.seconds.from(second), 60), 0, time.UTC)
		default:
			return from
		}
	}
	return time.Time{}
}

func (c *cron) hasDay(date time.Time) bool {
	if c.days == 0 && c.weekdays == [7]set{} {
		return true
	}
	left := time.Date(date.Year(), date.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day() - date.Day()
	weekdays := c.weekdays[everyWeek] | c.weekdays[(date.Day()+6)/7]
	if left < 7 {
		weekdays |= c.weekdays[lastWeek]
	}
	return c.days.has(date.Day()) || (left == 0 && c.days.has(lastDay)) || weekdays.has(int(date.Weekday()))
}
