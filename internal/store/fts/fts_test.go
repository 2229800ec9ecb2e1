package fts_test

import (
	"database/sql"
	"strings"
	"testing"
	"unicode/utf8"

	_ "modernc.org/sqlite"
	"pgregory.net/rapid"

	"bellteam/internal/store/fts"
)

// finder reports whether FTS5 finds a text by a query.
func finder(t *testing.T) func(text, typed string) bool {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	if _, err := db.ExecContext(t.Context(), `CREATE VIRTUAL TABLE words USING fts5(terms, content='', contentless_delete=1, tokenize='ascii')`); err != nil {
		t.Fatal(err)
	}
	return func(text, typed string) (found bool) {
		if _, err := db.ExecContext(t.Context(), `REPLACE INTO words (rowid, terms) VALUES (1, ?)`, fts.Terms(text)); err != nil {
			t.Fatal(err)
		}
		if err := db.QueryRowContext(t.Context(), `SELECT count(*) FROM words WHERE words MATCH ?`, parse(t, typed).Match()).Scan(&found); err != nil {
			t.Fatalf("%q: %v", typed, err)
		}
		return found
	}
}

func parse(t *testing.T, typed string) fts.Query {
	query, err := fts.Parse(typed)
	if err != nil {
		t.Fatal(err)
	}
	return query
}

func TestWordsAreFoundInEnglishAndJapanese(t *testing.T) {
	finds := finder(t)
	const text = `Deploying NOT before 9: see config.toml. 東京の黒猫はｺｰﾋｰとGo言語が好き☕️ "air"`
	for _, typed := range []string{
		"deploy", "ＤＥＰＬＯＹ", "go", "9", "before deploying", "config.toml", "NOT", `"air`, "(see)*", "-see",
		"東京", "猫", "き", "黒猫", "コーヒー", "Go言語", "とgo", "東京　好き", "東京、好き", "☕",
	} {
		if !finds(text, typed) {
			t.Errorf("%q is not found", typed)
		}
	}
	for _, typed := range []string{"ai", "toml.config", "deploy OR nothing", "terms:deploy", "京都", "東猫", "犬", `"`, "*"} {
		if finds(text, typed) {
			t.Errorf("%q is found", typed)
		}
	}
}

func TestAccentsDoNotMatterWhereTheyMakeNoOtherLetter(t *testing.T) {
	finds := finder(t)
	for _, c := range []struct {
		text, typed string
		want        bool
	}{
		{"Müller", "muller", true}, {"Muller", "MÜLLER", true}, {"Mu\u0308ller", "müll", true}, {"İstanbul", "istanbul", true},
		{"Αθήνα", "αθηνα", true}, {"かぎ", "かき", false}, {"мой", "мои", false},
	} {
		if got := finds(c.text, c.typed); got != c.want {
			t.Errorf("%+v: found is %v", c, got)
		}
	}
}

func TestEveryPieceOfJapaneseIsFound(t *testing.T) {
	finds := finder(t)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOfN(rapid.RuneFrom([]rune("東京都のねこガー々")), 1, 20).Draw(t, "text")
		piece := rapid.StringOfN(rapid.RuneFrom(text), 1, 4, -1).Draw(t, "piece")
		if got, want := finds(string(text), piece), strings.Contains(string(text), piece); got != want {
			t.Fatalf("found is %v", got)
		}
	})
}

func TestAnyTextFindsItself(t *testing.T) {
	finds := finder(t)
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + rapid.StringN(0, 40, -1).Draw(t, "text")
		if !finds(text, text) {
			t.Fatal("not found")
		}
	})
}

func TestAnExcerptHoldsTheMatch(t *testing.T) {
	query := parse(t, "ねこ")
	rapid.Check(t, func(t *rapid.T) {
		filler := rapid.StringOfN(rapid.RuneFrom([]rune("ab ｶﾞ㍿犬\n")), 0, 100, -1)
		text := filler.Draw(t, "before") + "ねこ" + filler.Draw(t, "after")
		excerpt := query.Excerpt(text, 40)
		if !strings.Contains(excerpt, "ねこ") || utf8.RuneCountInString(excerpt) > 40 {
			t.Fatalf("the excerpt is %q", excerpt)
		}
		if whole := strings.Join(strings.Fields(text), " "); utf8.RuneCountInString(whole) <= 40 && excerpt != whole {
			t.Fatalf("%q was cut to %q", whole, excerpt)
		}
	})
}

func TestAnExcerptHasNoMarksUnlessTheyHoldTheMatch(t *testing.T) {
	const markdown = "# Tea\nSee **the** [shop](https://example.com/sencha)."
	for typed, want := range map[string]string{"shop": "Tea See the shop.", "sencha": "# Tea See **the** [shop](https://example.com/sencha)."} {
		if got := parse(t, typed).Excerpt(markdown, 80); got != want {
			t.Errorf("%s gave %q, want %q", typed, got, want)
		}
	}
}
