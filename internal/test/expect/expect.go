// Package expect has the checks that the tests of several packages make.
package expect

import (
	"errors"
	"reflect"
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
