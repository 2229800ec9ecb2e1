// Package naming finds things by the names that people type for them.
package naming

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"bellteam/internal/content/text"
)

// Matches gives the things that have the typed name. Case and spacing count only where some have it exactly.
func Matches[T any](things []T, typed string, namesOf func(T) []string) []T {
	loose := func(name string) string { return norm.NFC.String(text.OneLine(name)) }
	if loose(typed) == "" {
		return nil
	}
	var exact, alike []T
	for _, thing := range things {
		names := namesOf(thing)
		if slices.Contains(names, typed) {
			exact = append(exact, thing)
		} else if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(loose(name), loose(typed)) }) {
			alike = append(alike, thing)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return alike
}
