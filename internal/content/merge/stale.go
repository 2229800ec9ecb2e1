package merge

import (
	"slices"
	"strings"

	"bellteam/internal/store/fts"
)

// Sight is what an edited text shows of whether its writer had seen an update. A file does not say which version it was
// made from, so this has to be worked out.
type Sight int

const (
	// Saw is for a text that keeps a part of the update.
	Saw Sight = iota
	// Missed is for a text with no trace of it.
	Missed
	// Unsure is for a text that has other words much like the update's: a correction of it, or a coincidence.
	Unsure
)

const (
	// telling is how many words in a row are no coincidence.
	telling = 10
	// maxTraced bounds the work, since each search reads the whole text. The first lines stand for the rest.
	maxTraced = 100
)

// SightOf judges an edited text against the update from earlier to later.
func SightOf(edited, earlier, later string) Sight {
	before, after := splitLines(earlier), splitLines(edited)
	update := hunksOf(before, later)
	inEarlier, inEdited := phrase(words(earlier)), phrase(words(edited))
	var added []string
	traced := 0
	for _, h := range update {
		old := before[h.start:h.end]
		if len(h.lines) == 0 && traced < maxTraced {
			traced++
			if line := old[0]; strings.TrimSpace(line) != "" && !slices.Contains(after, line) {
				return Saw
			}
		}
		for i, line := range h.lines[:min(len(h.lines), maxTraced-traced)] {
			traced++
			// Two who add a section often give it the same heading, such as the day's date.
			if len(old) == 0 && isHeading(line) && slices.ContainsFunc(h.lines, isBody) {
				continue
			}
			fresh := words(line)
			added = append(added, fresh...)
			if len(old) == len(h.lines) {
				// A change of punctuation alone shows only in the line itself.
				if fresh = changed(words(old[i]), fresh); fresh == nil && slices.Contains(after, line) {
					return Saw
				}
			}
			n := min(len(fresh), telling)
			for _, trace := range []string{phrase(fresh[:n]), phrase(fresh[len(fresh)-n:])} {
				if n > 0 && strings.Count(inEdited, trace) > strings.Count(inEarlier, trace) {
					return Saw
				}
			}
		}
	}
	if resembles(added, hunksOf(before, edited)) {
		return Unsure
	}
	return Missed
}

func isHeading(line string) bool { return strings.HasPrefix(line, "#") }

func isBody(line string) bool { return !isHeading(line) && len(words(line)) > 0 }

func words(text string) []string { return strings.Fields(fts.Terms(text)) }

// phrase joins words so that searching for one in another finds only whole words.
func phrase(words []string) string { return " " + strings.Join(words, "  ") + " " }

// changed gives the words in which a line differs from what it was, with one more on each side, or nil.
func changed(was, is []string) []string {
	if slices.Equal(was, is) {
		return nil
	}
	head, tail := sharedEnds(was, is)
	return is[max(head-1, 0):min(len(is)-tail+1, len(is))]
}

// resembles reports whether an edit has written at least half of the words that were added.
func resembles(added []string, edit []hunk) bool {
	written := map[string]bool{}
	for _, h := range edit {
		for _, word := range words(strings.Join(h.lines, "")) {
			written[word] = true
		}
	}
	shared := 0
	for _, word := range added {
		if written[word] {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(added)
}
