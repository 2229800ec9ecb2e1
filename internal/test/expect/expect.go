// Package expect has the checks that the tests of several packages make.
package expect

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// NoError ends the test unless all are nil.
func NoError(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

// Equal ends the test unless the two are deeply equal.
func Equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Fatalf("%s: got %#v, want %#v", what, got, want)
	}
}

// Contains fails the test for each part that got lacks.
func Contains(tb testing.TB, what, got string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			tb.Errorf("%s lacks %q: %.2000q", what, part, got)
		}
	}
}

// Mentions is Contains for a text that needs no name.
func Mentions(tb testing.TB, got string, parts ...string) {
	tb.Helper()
	Contains(tb, "the text", got, parts...)
}

// SameEntries fails the test for each key whose values differ.
func SameEntries(tb testing.TB, got, want map[string]string) {
	tb.Helper()
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if got[key] != want[key] {
			tb.Errorf("%s is\n%.2000s\nwant\n%.2000s", key, got[key], want[key])
		}
	}
}

// Lines fails the test unless got is those lines.
func Lines(t testing.TB, got string, want ...string) {
	t.Helper()
	if got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}
