package systest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// JSON is a value that the server sent.
type JSON struct {
	Raw    []byte
	tb     testing.TB
	source string // what it answers, for messages
}

// Is fails the test unless the value has the shape, which is JSON written by hand and a format for args.
//
// An object may have more keys than its shape, but a list has exactly the shape's elements. In a string, * stands for
// any text. These strings stand for a kind of value: <any>, <absent>, <number>, <bool>, <time>, <uuid>.
func (j JSON) Is(shape string, args ...any) JSON {
	j.tb.Helper()
	if err := j.Fits(shape, args...); err != nil {
		j.tb.Fatal(err)
	}
	return j
}

// Fits is Is for use in Eventually.
func (j JSON) Fits(shape string, args ...any) error {
	j.tb.Helper()
	if len(args) > 0 {
		shape = fmt.Sprintf(shape, args...)
	}
	var want, got any
	if err := json.Unmarshal([]byte(shape), &want); err != nil {
		j.tb.Fatalf("the shape is not JSON: %v\n%s", err, shape)
	}
	j.Decode(&got)
	if err := compare("", got, want); err != nil {
		return fmt.Errorf("%s:\n%w\nin %.3000s", j.source, err, j.Raw)
	}
	return nil
}

// Decode stores the value in target.
func (j JSON) Decode(target any) {
	j.tb.Helper()
	if err := json.Unmarshal(j.Raw, target); err != nil {
		j.tb.Fatalf("%s: %v in %.3000s", j.source, err, j.Raw)
	}
}

// At returns the part at a path such as "items.0.id".
func (j JSON) At(path string) JSON {
	j.tb.Helper()
	part := JSON{Raw: j.Raw, tb: j.tb, source: j.source + ", " + path}
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if json.Unmarshal(part.Raw, &object) == nil && object[key] != nil {
			part.Raw = object[key]
		} else if i, err := strconv.Atoi(key); err == nil && json.Unmarshal(part.Raw, &list) == nil && i < len(list) {
			part.Raw = list[i]
		} else {
			j.tb.Fatalf("%s: nothing at %s in %.3000s", j.source, path, j.Raw)
		}
	}
	return part
}

// Text returns the string at a path.
func (j JSON) Text(path string) string {
	j.tb.Helper()
	var text string
	j.At(path).Decode(&text)
	return text
}

// List returns the elements of the list at a path.
func (j JSON) List(path string) []JSON {
	j.tb.Helper()
	var raws []json.RawMessage
	j.At(path).Decode(&raws)
	list := make([]JSON, len(raws))
	for i, raw := range raws {
		list[i] = JSON{Raw: raw, tb: j.tb, source: fmt.Sprintf("%s, %s.%d", j.source, path, i)}
	}
	return list
}

// absent is the value of a key that an object lacks.
type absent struct{}

var kinds = map[string]func(any) bool{
	"<any>":    func(v any) bool { return !is[absent](v) },
	"<absent>": is[absent],
	"<number>": is[float64],
	"<bool>":   is[bool],
	"<time>":   spelled(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$`),
	"<uuid>":   spelled(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`),
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func spelled(pattern string) func(any) bool {
	spelling := regexp.MustCompile(pattern)
	return func(v any) bool {
		text, ok := v.(string)
		return ok && spelling.MatchString(text)
	}
}

func compare(path string, got, want any) error {
	var faults []error
	fits := false
	switch want := want.(type) {
	case map[string]any:
		var object map[string]any
		if object, fits = got.(map[string]any); fits {
			for _, key := range slices.Sorted(maps.Keys(want)) {
				value, present := object[key]
				if !present {
					value = absent{}
				}
				faults = append(faults, compare(path+"."+key, value, want[key]))
			}
		}
	case []any:
		list, isList := got.([]any)
		if fits = isList && len(list) == len(want); fits {
			for i := range want {
				faults = append(faults, compare(fmt.Sprint(path, ".", i), list[i], want[i]))
			}
		}
	case string:
		if isKind, ok := kinds[want]; ok {
			fits = isKind(got)
		} else if text, ok := got.(string); ok {
			fits = glob(want, text)
		}
	default:
		fits = got == want
	}
	if !fits {
		return fmt.Errorf("%s is %.300s, want %.300s", path, show(got), show(want))
	}
	return errors.Join(faults...)
}

func show(value any) string {
	if is[absent](value) {
		return "absent"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	return strings.TrimSpace(text.String())
}

// glob reports whether text is the pattern, in which * stands for any text.
func glob(pattern, text string) bool {
	if !strings.Contains(pattern, "*") {
		return pattern == text
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)
	return regexp.MustCompile(`(?s)^` + expression + `$`).MatchString(text)
}
