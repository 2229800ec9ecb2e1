package rule

import (
	"cmp"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const (
	maxIntervalDays = 36500
	secondsPerDay   = 24 * 60 * 60
)

type once struct{ at time.Time }

func compileOnce(given, stored *pb.Timing) (Rule, error) {
	at := given.GetAt().AsTime().Truncate(time.Millisecond)
	if given.GetAt() == nil || at.Unix() <= 0 || at.Year() > lastYear {
		return nil, fault.Invalid("SCHEDULE_AT_INVALID",
			"at must be a time from 1970 on with its zone, such as 2026-01-31T09:00:00+09:00.")
	}
	stored.At = timestamppb.New(at)
	return once{at}, nil
}

func (o once) Next(after time.Time) time.Time {
	if o.at.After(after) {
		return o.at
	}
	return time.Time{}
}

// everyDays counts in seconds, since a Duration holds only 292 years.
type everyDays struct{ start, step int64 }

func compileDays(given, stored *pb.Timing) (calendar, error) {
	if err := within("intervalDays", "SCHEDULE_INTERVAL_DAYS_INVALID", given.IntervalDays, 1, maxIntervalDays); err != nil {
		return nil, err
	}
	date, err := time.Parse("2006-1-2", strings.TrimSpace(given.GetStartDate()))
	if err != nil || date.Unix() < 0 {
		return nil, fault.Invalid("SCHEDULE_START_DATE_INVALID",
			"startDate must be a day that the calendar has, from 1970 on, written as YYYY-MM-DD. %.40q is not one.", given.GetStartDate())
	}
	clock, err := time.Parse("15:04", strings.TrimSpace(given.GetTime()))
	if err != nil {
		return nil, fault.Invalid("SCHEDULE_TIME_INVALID",
			"time must be from 00:00 to 23:59, written as HH:mm. %.40q is not.", given.GetTime())
	}
	stored.IntervalDays, stored.StartDate, stored.Time = given.IntervalDays, new(date.Format(time.DateOnly)), new(clock.Format("15:04"))
	start := date.Add(time.Duration(clock.Hour())*time.Hour + time.Duration(clock.Minute())*time.Minute)
	return everyDays{start.Unix(), int64(given.GetIntervalDays()) * secondsPerDay}, nil
}

func (e everyDays) first(from time.Time) time.Time {
	steps := (max(0, from.Unix()-e.start) + e.step - 1) / e.step
	return time.Unix(e.start+steps*e.step, 0).UTC()
}

func (everyDays) namesTimeOfDay() bool { return true }

// compileHours gives a cron, since the window holds the same hours on every day.
func compileHours(given, stored *pb.Timing) (calendar, error) {
	stored.IntervalHours, stored.StartHour, stored.EndHour = given.IntervalHours, given.StartHour, given.EndHour
	stored.Minute = new(given.GetMinute())
	err := cmp.Or(
		within("intervalHours", "SCHEDULE_INTERVAL_HOURS_INVALID", stored.IntervalHours, 1, 24),
		within("startHour", "SCHEDULE_HOUR_INVALID", stored.StartHour, 0, 23),
		within("endHour", "SCHEDULE_HOUR_INVALID", stored.EndHour, 0, 23),
		within("minute", "SCHEDULE_MINUTE_INVALID", stored.Minute, 0, 59),
	)
	if err != nil {
		return nil, err
	}
	return &cron{
		seconds: only(0),
		minutes: only(int(stored.GetMinute())),
		hours:   hourField.span(int(stored.GetStartHour()), int(stored.GetEndHour()), int(stored.GetIntervalHours())),
		months:  monthField.all(),
	}, nil
}

func within(key, code string, value *int32, least, most int32) error {
	if value == nil || *value < least || *value > most {
		return fault.Invalid(code, "%s must be a whole number from %d to %d.", key, least, most)
	}
	return nil
}
