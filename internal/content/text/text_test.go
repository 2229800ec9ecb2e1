package text_test

import (
	"testing"

	"bellteam/internal/content/text"
)

func TestTextIsMeasuredAsBrowsersDoAndCutBetweenCharacters(t *testing.T) {
	if got := text.Length("aあ🔔"); got != 4 {
		t.Errorf("the length is %d, want 4", got)
	}
	for whole, want := range map[string]string{"": "", "あい🔔": "あい🔔", "あ🔔うえ": "あ🔔…"} {
		if got := text.Cut(whole, 3); got != want {
			t.Errorf("%q is cut to %q, want %q", whole, got, want)
		}
	}
}

func TestANameIsOneLine(t *testing.T) {
	for name, isRefused := range map[string]bool{"経理 🧑\u200d💼": false, "two\nlines": true, "a\x00": true, "\x1b[2J": true} {
		if err := text.Check(text.Rule{Key: "name", Value: name, Max: 100, OneLine: true}); (err != nil) != isRefused {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestAPreviewLosesMarksButNotWhatOnlyLooksLikeThem(t *testing.T) {
	for markdown, want := range map[string]string{
		"## The **plan**\r\n\r\n- [x] *one*\n  * _two_\n> ~~three~~\n---": "The plan one two three",
		"**a *b* [c](https://example.com) d** ![e](e.png) ***f***":        "a b c d e f",
		"これは**予算**です":                                                     "これは予算です",
		"| a | b |\n|---|:-:|\n| 1 | 2 |":                                 "a b 1 2",
		"`**a**` \\*b\\*\n```sh\n# ls *a*\n```\n```c```":                  "**a** *b* # ls *a* c",
	} {
		if got := text.Plain(markdown); got != want {
			t.Errorf("%q became %q, want %q", markdown, got, want)
		}
	}
	for _, plain := range []string{"2 * 3 * 4", "a*b*c", "snake_case_name __init__", "f(**a, **b)", "#1 -5 a|b", "[[Plan]] [1] (2)", `C:\dir`} {
		if got := text.Plain(plain); got != plain {
			t.Errorf("%q became %q", plain, got)
		}
	}
}

func TestWhatWasPrintedForATerminalLosesItsStylingAndKeepsItsLines(t *testing.T) {
	const printed = "\x1b[?25l\x1b[1;32mOpen\x1b[0m \x1b]8;;https://a.example\x1b\\this\x1b]8;;\a\xff\r\n"
	if got := text.Unstyled(printed); got != "Open this\r\n" {
		t.Errorf("got %q", got)
	}
}
