package merge

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// lines turns "a b" into a text of two lines.
func lines(words string) string { return strings.Join(append(strings.Fields(words), ""), "\n") }

func TestMerge(t *testing.T) {
	markers := strings.NewReplacer(markStart+"1", "<", "=======", "=", markEnd+"2", ">")
	for name, c := range map[string]struct{ base, first, second, want string }{
		"far apart":                     {"a b c d", "A b c d", "a b c D", "A b c D"},
		"neighbouring lines":            {"a b", "A b", "a B", "A B"},
		"the same change":               {"a b c", "a B c", "a B c d", "a B c d"},
		"both append":                   {"a", "a x end", "a y end", "a x end y end"},
		"one append holds the other":    {"a", "a x", "a x y", "a x y"},
		"added beside a changed line":   {"a b c", "a x b y c", "a B c", "a x B y c"},
		"deleted beside a changed line": {"a b c", "a c", "a b C", "a C"},
		"the same line":                 {"a b c d", "a x c d", "a y c D", "a < x = y > c D"},
		"deleted and changed":           {"a b c", "a c", "a y c", "a < = y > c"},
		"added within what is deleted":  {"a b c d", "a d", "a b y c d", "a < = b y c > d"},
		"both create it":                {"", "title x end", "title y end", "title < x = y > end"},
	} {
		got := Marked(lines(c.base), Side{lines(c.first), "1"}, Side{lines(c.second), "2"})
		if markers.Replace(got) != lines(c.want) || HasConflict(got) != strings.Contains(c.want, "<") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	if got := Marked("a\nb", Side{Text: "a\nb\nc"}, Side{Text: "A\nb\n"}); got != "A\nb\nc\n" {
		t.Errorf("with no line end after the last line: got %q", got)
	}
}

func TestHundredsOfChangesThatDoNotOverlapAreMerged(t *testing.T) {
	text := func(first, second string) string {
		var all strings.Builder
		for i := range 500 {
			fmt.Fprintf(&all, "## %d\n\n%s\n\n%s\n\n", i, first, second)
		}
		return all.String()
	}
	if got := Marked(text("a", "b"), Side{Text: text("A", "b")}, Side{Text: text("a", "B")}); got != text("A", "B") {
		t.Errorf("got %.300q", got)
	}
}

func TestMergingWithASideThatChangedNothingGivesTheOther(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.StringMatching(`[a-p]\n`)), func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		base, edited := text.Draw(t, "base"), text.Draw(t, "edited")
		for _, other := range []string{base, edited} {
			if got := Marked(base, Side{Text: other}, Side{Text: edited}); got != edited {
				t.Fatalf("beside %q: got %q", other, got)
			}
		}
	})
}

func TestASaveFromAnOldCopyIsToldFromADeliberateOne(t *testing.T) {
	const long = "we ship the first build to all of the testers in the north office"
	for _, c := range []struct {
		earlier, later, edited string
		want                   Sight
	}{
		{"a|b", "a|- task|b", "a|B", Missed},
		{"a|b", "a|- task|b", "a|- chore|b", Missed},
		{"a|b", "a|- task|b", "a|- task|B", Saw},
		{"a|b", "a|- [ ] task|b", "a|b|- [x] task", Saw},
		{"a", "a|ok", "a|look", Missed},
		{"a", "a|## Monday|Call Ana", "a|## Monday|Tests pass", Missed},
		{"a", "a|## Monday|Call Ana", "a|## Monday|Call Ana|Tests pass", Saw},
		{"a", "a|## Monday|", "a|## Monday||Tests pass", Saw},
		{"a", "a|Added by the owner", "a|Added by the bot", Unsure},
		{"a", "a|" + long + " in June", "a|" + long + " in July", Saw},
		{"Ship in May.", "Ship in June.", "Ship in July.", Unsure},
		{"Ship in May.", "Ship in June.", "Ship it in June.", Saw},
		{"Ship in May.", "Ship in June.", "Ship in May.|Rest in July, plan from June.", Unsure},
		{"Ship it", "Ship it!", "Ship it!|b", Saw},
		{"a|b|c", "a|c", "A|c", Saw},
		{"a|b|c", "a|c", "A|b|c", Missed},
		{"予定", "予定|六月に出荷する。", "予定|六月に出荷する。担当は田中。", Saw},
		{"予定", "予定|六月に出荷する。", "予定|予算を決める。", Missed},
	} {
		text := func(s string) string { return strings.ReplaceAll(s, "|", "\n") + "\n" }
		if got := SightOf(text(c.edited), text(c.earlier), text(c.later)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
