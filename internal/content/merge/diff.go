package merge

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// splitLines ends the last line too, or adding one after it would count as changing it.
func splitLines(text string) []string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return slices.Collect(strings.Lines(text))
}

// diffLines compares the stretches between anchors one by one. By itself the library gives up after
// 100 differing lines and calls the rest one change, which would conflict with any other.
func diffLines(before, after []string) (diffs []lcs.Diff) {
	var from anchor
	for _, to := range append(anchors(before, after), anchor{len(before), len(after)}) {
		if a, b := before[from.before:to.before], after[from.after:to.after]; !slices.Equal(a, b) {
			for _, d := range lcs.DiffLines(a, b) {
				diffs = append(diffs, lcs.Diff{
					Start: from.before + d.Start, End: from.before + d.End, ReplStart: from.after + d.ReplStart, ReplEnd: from.after + d.ReplEnd,
				})
			}
		}
		from = anchor{to.before + 1, to.after + 1}
	}
	return diffs
}

// An anchor is a line that each text has once, by its place in each.
type anchor struct{ before, after int }

// anchors gives the most that are in the same order in both texts, as the patience diff does.
func anchors(before, after []string) (chain []anchor) {
	inBefore, inAfter := uniqueLines(before), uniqueLines(after)
	type link struct {
		anchor
		previous *link
	}
	var ends []*link // ends[n] ends the best chain of n+1 anchors so far.
	for i, line := range before {
		j, isShared := inAfter[line]
		if !isShared || j < 0 || inBefore[line] < 0 {
			continue
		}
		n, _ := slices.BinarySearchFunc(ends, j, func(end *link, j int) int { return end.after - j })
		next := &link{anchor: anchor{i, j}}
		if n > 0 {
			next.previous = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = next
	}
	if len(ends) > 0 {
		for end := ends[len(ends)-1]; end != nil; end = end.previous {
			chain = append(chain, end.anchor)
		}
	}
	slices.Reverse(chain)
	return chain
}

// uniqueLines gives each line's place, or -1 for one that is repeated.
func uniqueLines(lines []string) map[string]int {
	places := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, isRepeated := places[line]; isRepeated {
			i = -1
		}
		places[line] = i
	}
	return places
}

// Unified gives the diff between two texts.
func Unified(from, to Side) (string, error) {
	before, after := splitLines(from.Text), splitLines(to.Text)
	offsets := make([]int, len(before)+1)
	for i, line := range before {
		offsets[i+1] = offsets[i] + len(line)
	}
	var edits []udiff.Edit
	for _, d := range diffLines(before, after) {
		edits = append(edits, udiff.Edit{Start: offsets[d.Start], End: offsets[d.End], New: strings.Join(after[d.ReplStart:d.ReplEnd], "")})
	}
	return udiff.ToUnified(from.Label, to.Label, strings.Join(before, ""), edits, udiff.DefaultContextLines)
}
