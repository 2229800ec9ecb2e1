package merge

import (
	"cmp"
	"slices"
	"strings"
)

// The lines around the two sides of a conflict. The first and the last go on with a side's label.
const (
	markStart  = "<<<<<<< version "
	markMiddle = "=======\n"
	markEnd    = ">>>>>>> version "
)

// HasConflict reports whether a text has the markers that Marked writes.
func HasConflict(text string) bool {
	return strings.Contains("\n"+text, "\n"+markStart) && strings.Contains(text, "\n"+markEnd)
}

// A Side is one of two texts that began as the same.
type Side struct{ Text, Label string }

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

// Marked joins the changes of two sides, line by line. Where both have changed the same lines, it
// keeps both between markers.
func Marked(base string, first, second Side) string {
	return join(base, first.Text, second.Text, func(a, b []string) []string {
		return slices.Concat([]string{markStart + first.Label + "\n"}, a, []string{markMiddle}, b, []string{markEnd + second.Label + "\n"})
	})
}

// preferMine is Marked for a text that can hold no markers. It keeps my side of each conflict, and lists the other.
func preferMine(base, theirs, mine string) (merged string, contested []string) {
	merged = join(base, theirs, mine, func(a, b []string) []string {
		contested = append(contested, strings.TrimSpace(strings.Join(a, "")))
		return b
	})
	if !strings.HasSuffix(mine, "\n") {
		merged = strings.TrimSuffix(merged, "\n")
	}
	return merged, contested
}

// A settler gives the lines that are to stand where two sides differ.
type settler func(a, b []string) []string

func join(baseText, first, second string, settle settler) string {
	base := splitLines(baseText)
	var merged []string
	done := 0
	for hunks := hunksOf(base, first, second); len(hunks) > 0; {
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
			merged = append(merged, conflict(a, b, settle)...)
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

// bothAdded joins what two sides have added at one place, as when both append to a list. One side may
// hold the other already, as when a save is repeated.
func bothAdded(a, b []string) []string {
	switch head, tail := sharedEnds(a, b); head + tail {
	case len(a):
		return b
	case len(b):
		return a
	}
	return slices.Concat(a, b)
}

// conflict has only the lines in which the sides differ settled.
func conflict(a, b []string, settle settler) []string {
	if slices.Equal(a, b) {
		return a
	}
	head, tail := sharedEnds(a, b)
	return slices.Concat(a[:head], settle(a[head:len(a)-tail], b[head:len(b)-tail]), a[len(a)-tail:])
}

// sharedEnds counts the elements that two lists begin with alike, and those of the rest that they end with alike.
func sharedEnds(a, b []string) (head, tail int) {
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}
