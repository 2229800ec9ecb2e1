package rule_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/schedulerd/internal/rule"
)

func compile(timing string) (rule.Rule, error) {
	given := new(pb.Timing)
	if err := (wire.Decoder{}).Decode(strings.NewReader(timing), given); err != nil {
		return nil, err
	}
	compiled, _, err := rule.Compile(given)
	return compiled, err
}

func cron(expression, zone string) string {
	return `{"kind":"cron", "expression":"` + expression + `", "timezone":"` + zone + `"}`
}

func expectDue(t *testing.T, timing, after string, want ...string) {
	t.Helper()
	compiled, err := compile(timing)
	if err != nil {
		t.Errorf("%s: %v", timing, err)
		return
	}
	from, _ := time.Parse(time.RFC3339, after)
	got := rule.Upcoming(compiled, from, len(want))
	if !slices.EqualFunc(got, want, func(got time.Time, text string) bool {
		want, _ := time.Parse(time.RFC3339, text)
		return got.Equal(want)
	}) {
		t.Errorf("%s after %s is due at %v, want %v", timing, after, got, want)
	}
}

func TestCronIsReadAsPeopleTypeIt(t *testing.T) {
	for expression, want := range map[string]string{ // From Thursday, 1 January 2026.
		"0 9 * * MON-Fri":       "01-01T09:00:00 01-02T09:00:00 01-05T09:00:00",
		"0 9 * * 7":             "01-04T09:00:00 01-11T09:00:00",
		"0 9 ? * sunday":        "01-04T09:00:00 01-11T09:00:00",
		"0 9 * * 6-7":           "01-03T09:00:00 01-04T09:00:00 01-10T09:00:00",
		"0 9 * * sat-mon":       "01-03T09:00:00 01-04T09:00:00 01-05T09:00:00 01-10T09:00:00",
		"  0  9 , 17\\t* * *  ": "01-01T09:00:00 01-01T17:00:00",
		"０　９　＊　＊　＊":             "01-01T09:00:00",
		"10/20 22 - 1 * * *":    "01-01T00:10:00 01-01T00:30:00 01-01T00:50:00 01-01T01:10:00",
		"0 0 L * *":             "01-31T00:00:00 02-28T00:00:00",
		"0 0 15,l feb *":        "02-15T00:00:00 02-28T00:00:00",
		"0 0 * * fri#2":         "01-09T00:00:00 02-13T00:00:00",
		"0 0 * * 5L":            "01-30T00:00:00 02-27T00:00:00",
		"0 0 * * fri#L":         "01-30T00:00:00",
		"0 0 13 * fri":          "01-02T00:00:00 01-09T00:00:00 01-13T00:00:00",
		"@Daily":                "01-02T00:00:00 01-03T00:00:00",
		"*/20 * * * * *":        "01-01T00:00:20 01-01T00:00:40 01-01T00:01:00",
	} {
		var times []string
		for due := range strings.FieldsSeq(want) {
			times = append(times, "2026-"+due+"Z")
		}
		expectDue(t, cron(expression, "UTC"), "2026-01-01T00:00:00Z", times...)
	}
	expectDue(t, cron("0 0 29 2 *", "UTC"), "2096-03-01T00:00:00Z", "2104-02-29T00:00:00Z")
	expectDue(t, cron("0 9 * * *", ""), "2026-01-01T00:00:00Z", "2026-01-02T09:00:00+09:00")
}

func TestIntervalsFollowTheCalendarAndTheWindow(t *testing.T) {
	expectDue(t, `{"kind":"interval_days", "intervalDays":2, "startDate":"2026-12-30", "time":"9:05"}`, "2026-01-01T00:00:00Z",
		"2026-12-30T09:05:00+09:00", "2027-01-01T09:05:00+09:00")
	expectDue(t, `{"kind":"interval_hours", "intervalHours":3, "startHour":22, "endHour":5, "minute":15}`, "2026-01-01T23:00:00+09:00",
		"2026-01-02T01:15:00+09:00", "2026-01-02T04:15:00+09:00", "2026-01-02T22:15:00+09:00")
	expectDue(t, `{"kind":"interval_hours", "intervalHours":1, "startHour":9, "endHour":9}`, "2026-01-01T00:00:00+09:00",
		"2026-01-01T09:00:00+09:00", "2026-01-02T09:00:00+09:00")
}

func TestATimeOfDayRunsOnceAcrossDaylightSaving(t *testing.T) {
	const zone = "America/New_York"
	for hour, nights := range map[string][]string{
		"2": {"2026-03-08T00:00:00-05:00", "2026-03-08T03:00:00-04:00", "2026-03-09T02:30:00-04:00"},
		"1": {"2026-11-01T00:00:00-04:00", "2026-11-01T01:30:00-04:00", "2026-11-02T01:30:00-05:00"},
	} {
		for _, timing := range []string{
			cron("30 "+hour+" * * *", zone),
			`{"kind":"interval_days", "intervalDays":1, "startDate":"2026-01-01", "time":"` + hour + `:30", "timezone":"` + zone + `"}`,
			`{"kind":"interval_hours", "intervalHours":1, "startHour":` + hour + `, "endHour":` + hour + `, "minute":30, "timezone":"` + zone + `"}`,
		} {
			expectDue(t, timing, nights[0], nights[1:]...)
		}
	}
	expectDue(t, cron("30 * * * *", zone), "2026-11-01T01:00:00-04:00", "2026-11-01T01:30:00-04:00", "2026-11-01T01:30:00-05:00")
	// The last day of a leap year beyond the zone's table.
	expectDue(t, cron("0 12 * * *", zone), "2040-12-31T00:00:00Z", "2040-12-31T12:00:00-05:00", "2041-01-01T12:00:00-05:00")
}

func TestABadTimingGetsItsCodeAndItsCause(t *testing.T) {
	for timing, want := range map[string]string{
		`{}`:                                           "KIND once",
		`{"kind":"once"}`:                              "AT zone",
		cron("0 9 * * *", "Mars/Olympus"):              "TIMEZONE Mars/Olympus",
		cron("0 9 * * *", "Local"):                     "TIMEZONE Local",
		cron("0 9 30 2 *", "UTC"):                      "EXPRESSION never",
		cron("0 9 31 apr,jun *", "UTC"):                "EXPRESSION never",
		cron("0 9 * *", "UTC"):                         "EXPRESSION five",
		cron("60 9 * * *", "UTC"):                      "EXPRESSION minute",
		cron("0 9,,10 * * *", "UTC"):                   "EXPRESSION hour",
		cron("*/0 * * * *", "UTC"):                     "EXPRESSION step",
		cron("*/90 * * * *", "UTC"):                    "EXPRESSION step",
		cron("0 9 * * 8", "UTC"):                       "EXPRESSION week",
		cron("0 9 * * mon#6", "UTC"):                   "EXPRESSION #",
		cron("@reboot", "UTC"):                         "EXPRESSION @daily",
		cron(" ", "UTC"):                               "EXPRESSION empty",
		`{"kind":"interval_days"}`:                     "INTERVAL_DAYS intervalDays",
		`{"kind":"interval_hours"}`:                    "INTERVAL_HOURS intervalHours",
		`{"kind":"once", "at":"2026-02-30T09:00:00Z"}`: "AT time",
		`{"kind":"interval_days", "intervalDays":1, "startDate":"2026-02-30", "time":"09:00"}`:  "START_DATE 2026-02-30",
		`{"kind":"interval_days", "intervalDays":1, "startDate":"2026-02-03", "time":"24:00"}`:  "TIME 24:00",
		`{"kind":"interval_hours", "intervalHours":1, "startHour":0}`:                           "HOUR endHour",
		`{"kind":"interval_hours", "intervalHours":1, "startHour":0, "endHour":3, "minute":-1}`: "MINUTE minute",
	} {
		code, word, _ := strings.Cut(want, " ")
		if _, err := compile(timing); !fault.Is(err, "SCHEDULE_"+code+"_INVALID") || !strings.Contains(fault.From(err).Message, word) {
			t.Errorf("%s gives %v, want %s", timing, err, want)
		}
	}
}
