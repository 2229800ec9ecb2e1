package joincode_test

import (
	"regexp"
	"strings"
	"testing"

	"bellteam/internal/content/joincode"
)

// The join page shows a well-formed code unescaped, so nothing else may pass for one. One that does is
// found again however it is typed.
func FuzzJoinCode(f *testing.F) {
	form := regexp.MustCompile(`^BELL-[2-9A-HJKMNP-Z]{4}-[2-9A-HJKMNP-Z]{2}-[A-Z0-9-]{1,31}$`)
	for _, seed := range []string{"BELL-7KQ2-XM-PEER-B", " bell_7kq2_xm_helper\r\n", "https://guests.example/j/BELL-7KQ2-XM-A", "BELL-7KO2-XM-A", "BELL-7KQ2-XM-A<B>C", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		code := joincode.Tidy(typed)
		if joincode.IsWellFormed(code) != form.MatchString(code) {
			t.Fatalf("%q is well formed: %v", code, joincode.IsWellFormed(code))
		}
		if !joincode.IsWellFormed(code) {
			return
		}
		link := "https://guests.example/j/" + code
		for _, again := range []string{code, strings.ToLower(code), strings.ReplaceAll(code, "-", " _\n"), link, link + "/\n", link + "?from=a/b", link + "#top"} {
			if got := joincode.Tidy(again); got != code {
				t.Fatalf("%q is read as %q, want %q", again, got, code)
			}
		}
	})
}
