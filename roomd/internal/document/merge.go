package document

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// The lines around the two sides of a conflict. The first and the last go on with a side's label.
const (
	markStart  = "<<<<<<< version "
	markMiddle = "=======\n"
	markEnd    = ">>>>>>> version "
)

func hasConflict(text string) bool {
	return strings.Contains("\n"+text, "\n"+markStart) && strings.Contains(text, "\n"+markEnd)
}

// A side is one of two texts that began as the same.
type side struct{ text, label string }

// A hunk replaces the base's lines from start up to end.
type hunk struct {
	start, end int
	lines      []string
	side       int
}

// hunksOf gives the changes that lead from base to each of the texts, in the order of their places.
func hunksOf(base []string, texts ...string) (hunks []hunk) {
	for i, text := range texts {
		lines := splitLines(text)
		for _, diff := range diffLines(base, lines) {
			hunks = append(hunks, hunk{diff.Start, diff.End, lines[diff.ReplStart:diff.ReplEnd], i})
		}
	}
	slices.SortStableFunc(hunks, func(a, b hunk) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	return hunks
}

// merge joins the changes of two sides, line by line. Where both have changed the same lines, it
// keeps both between markers.
func merge(baseText string, first, second side) string {
	base := splitLines(baseText)
	var merged []string
	done := 0
	for hunks := hunksOf(base, first.text, second.text); len(hunks) > 0; {
		start, end, n := hunks[0].start, hunks[0].end, 1
		for ; n < len(hunks) && (hunks[n].start < end || hunks[n].end == start); n++ {
			end = max(end, hunks[n].end)
		}
		merged = append(merged, base[done:start]...)
		switch a, b := apply(base, start, end, hunks[:n], 0), apply(base, start, end, hunks[:n], 1); {
		case n == 1:
			merged = append(merged, hunks[0].lines...)
		case start == end && len(base) > 0:
			merged = append(merged, bothAdded(a, b)...)
		default:
			merged = append(merged, conflict(a, b, first.label, second.label)...)
		}
		done, hunks = end, hunks[n:]
	}
	return strings.Join(append(merged, base[done:]...), "")
}

// apply gives a stretch of the base as one side has left it.
func apply(base []string, start, end int, hunks []hunk, side int) (lines []string) {
	for _, h := range hunks {
		if h.side == side {
			lines, start = append(append(lines, base[start:h.start]...), h.lines...), h.end
		}
	}
	return append(lines, base[start:end]...)
}

// bothAdded joins what two sides have added at one place, as when both append to a list.
func bothAdded(a, b []string) []string {
	switch sharedStart(a, b) {
	case len(a):
		return b
	case len(b):
		return a
	}
	return slices.Concat(a, b)
}

// conflict marks only the lines in which the sides differ.
func conflict(a, b []string, labelA, labelB string) []string {
	if slices.Equal(a, b) {
		return a
	}
	head, tail := sharedStart(a, b), 0
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return slices.Concat(
		a[:head], []string{markStart + labelA + "\n"}, a[head:len(a)-tail],
		[]string{markMiddle}, b[head:len(b)-tail], []string{markEnd + labelB + "\n"}, a[len(a)-tail:])
}

func sharedStart(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// overlooks reports whether an edited text seems written with no sight of the change from earlier to
// later: it has earlier's lines at every place of that change, and none of the words that it added.
func overlooks(edited, earlier, later string) bool {
	hunks := hunksOf(splitLines(earlier), later, edited)
	var added []string
	for i, h := range hunks {
		if i > 0 && hunks[i-1].side != h.side && (h.start < hunks[i-1].end || h.start == hunks[i-1].start) {
			return false
		}
		if h.side == 0 {
			added = append(added, h.lines...)
		}
	}
	// Each search reads the whole text, so the first lines stand for the rest.
	return !slices.ContainsFunc(added[:min(len(added), 100)], func(line string) bool {
		words := strings.TrimFunc(line, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number) })
		return strings.Contains(edited, words) && !strings.Contains(earlier, words)
	})
}
