package lookalike

import (
	"flag"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"bellteam/internal/test/expect"
)

var update = flag.Bool("update", false, "write confusables.txt again")

func TestTheTableIsUnicodes(t *testing.T) {
	var want strings.Builder
	want.WriteString("# From confusables.txt 13.0.0 of UTS #39. © 2020 Unicode, Inc.; see https://www.unicode.org/terms_of_use.html\n")
	want.WriteString("# Written by: go test ./internal/content/lookalike -update\n")
	for r := range unicode.MaxRune {
		character := string(r)
		if !unicode.In(r, unicode.L, unicode.N, unicode.S) || r == unicode.ReplacementChar || !norm.NFKD.IsNormalString(character) {
			continue
		}
		if prototype := confusables.Skeleton(character); prototype != character {
			want.WriteString(character + "\t" + prototype + "\n")
		}
	}
	if *update {
		expect.NoError(t, os.WriteFile("confusables.txt", []byte(want.String()), 0o600))
	} else if table != want.String() {
		t.Error("confusables.txt is out of date: run this test with -update")
	}
}

func TestWhichNamesResembleEachOther(t *testing.T) {
	alike := map[string][]string{
		"owner":   {"OWNER", "ｏｗｎｅｒ", "0wner", "оwnеr", "ΟWΝΕR", "o w n e r", "owner.", "öwner", "𝐨𝐰𝐧𝐞𝐫", "own\u3164er", "owner 👑", "ᴏᴡner"},
		"Planner": {"PIanner", "P1anner", "P|anner", "Рlanner", "PLANNER"},
		"Mio":     {"MIO", "rnio", "МІО", "Mi0"},
		"Нина":    {"нина", "НИНА"},
		"カナ":      {"ｶﾅ", "力ナ"},
		"🦉":       {"🦉\ufe0f", " 🦉"},
	}
	for name, others := range alike {
		for _, other := range others {
			if !Of(name).Resembles(Of(other)) {
				t.Errorf("%q passes beside %q", other, name)
			}
		}
	}
	for name, other := range map[string]string{"Mio": "Mia", "owner": "Owen", "ハナ": "バナ", "Ren": "Ren 2", "🦉": "🐈", "山田": "山本"} {
		if Of(name).Resembles(Of(other)) {
			t.Errorf("%q is taken for %q", other, name)
		}
	}
}

func TestCaseWidthAndSpacingNeverHideAName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, disguise := rapid.StringMatching(`[a-z]{1,12}`).Draw(t, "name"), ""
		for _, r := range name {
			forms := []rune{r, unicode.ToUpper(r), r - 'a' + 'ａ', r - 'a' + 'Ａ'}
			disguise += string(rapid.SampledFrom(forms).Draw(t, "form")) + rapid.SampledFrom([]string{"", " ", "\u200b", "-", "\u0301"}).Draw(t, "gap")
		}
		if !Of(name).Resembles(Of(disguise)) {
			t.Errorf("%q passes beside %q", disguise, name)
		}
	})
}
