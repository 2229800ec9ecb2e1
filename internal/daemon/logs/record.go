package logs

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Record is one line of a log. A line that a full disk cut off has only Line.
type Record struct {
	Line   string `json:"-"`
	Time   time.Time
	Level  string
	Daemon string
	Msg    string
}

func Parse(line string) Record {
	record := Record{Line: line}
	_ = json.Unmarshal([]byte(line), &record)
	return record
}

// String is the record for people, in local time.
func (r Record) String() string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(r.Line), &fields) != nil || r.Time.IsZero() {
		return r.Line
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %-5s %-10s %s", r.Time.Local().Format("2006-01-02 15:04:05.000"), r.Level, r.Daemon, r.Msg)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains([]string{"time", "level", "daemon", "msg"}, key) {
			fmt.Fprintf(&text, " %s=%s", key, fields[key])
		}
	}
	return text.String()
}
