package attachment

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestANameLosesItsFolderAndWhatWouldDisguiseIt(t *testing.T) {
	for given, want := range map[string]string{
		"Q3 \"final\" (2).pdf":            "Q3 \"final\" (2).pdf",
		"../../bot.json":                  "bot.json",
		`C:\Users\me\見積書.xlsx`:            "見積書.xlsx",
		"か\u3099き.txt":                    "がき.txt",
		"photo\u202egnp.exe":              "photo_gnp.exe",
		"a\r\nb\x00\xff":                  "a__b__",
		"..":                              "file",
		".env":                            ".env",
		strings.Repeat("あ", 300) + ".txt": strings.Repeat("あ", 250) + "….txt",
	} {
		if got := Name(given); got != want {
			t.Errorf("Name(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestAnyNameIsStoredAsOneShortWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := Name(strings.Repeat(rapid.String().Draw(t, "given"), rapid.IntRange(1, 100).Draw(t, "times")))
		stored := onDisk(name)
		if !filepath.IsLocal(stored) || len(stored) > 180 || !utf8.ValidString(stored) || strings.ContainsAny(stored, " \n/\\\"'`$&;|<>*?(){}[]!#~@") {
			t.Fatalf("%q is stored as %q", name, stored)
		}
	})
}
