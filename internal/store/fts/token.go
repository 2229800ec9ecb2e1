// Package fts makes SQLite's FTS5 find words in any language, short ones too. FTS5's own tokenizers
// either need spaces between words or find nothing under three characters, so the words are cut here:
//
//	CREATE VIRTUAL TABLE words USING fts5(terms, content='', contentless_delete=1, tokenize='ascii');
//	INSERT INTO words (rowid, terms) VALUES (?, ?)   -- fts.Terms(text)
//	SELECT rowid FROM words WHERE words MATCH ?      -- query.Match()
//
// A query for one Japanese character is a prefix of one character, which prefix='1' makes fast.
package fts

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Terms gives what to index for a text.
func Terms(text string) string {
	var terms strings.Builder
	for _, token := range tokenize(text) {
		terms.WriteString(token.text)
		terms.WriteByte(' ')
	}
	return terms.String()
}

type shape int

const (
	word shape = iota // Letters and digits, of a script that has spaces.
	pair              // Two neighbours in a run without spaces.
	tail              // The last character of such a run, which begins no pair.
)

type token struct {
	text  string
	shape shape
	at    int // The offset in the text as it was written.
}

func tokenize(text string) []token {
	var tokens []token
	var open token // Its text is in letters.
	var letters []rune
	finish := func() {
		if len(letters) > 0 {
			tokens = append(tokens, token{string(letters), open.shape, open.at})
			letters = letters[:0]
		}
	}
	for at, r := range folded(text) {
		switch {
		case isUnspaced(r):
			if len(letters) > 0 && open.shape == tail {
				open.shape, letters = pair, append(letters, r)
			}
			finish()
			open, letters = token{shape: tail, at: at}, append(letters, r)
		case unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			if len(letters) == 0 || open.shape != word {
				finish()
				open = token{shape: word, at: at}
			}
			letters = append(letters, r)
		default:
			finish()
		}
	}
	finish()
	return tokens
}

// folded gives a text's characters in NFKC and lower case and without accents, each with the offset that it came from.
// A change here needs a migration that rebuilds each index.
func folded(text string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for at := 0; at < len(text); {
			size := max(1, norm.NFKC.NextBoundaryInString(text[at:], true))
			for _, r := range unaccented(norm.NFKC.String(text[at : at+size])) {
				if !unicode.Is(unicode.Variation_Selector, r) && !yield(at, unicode.ToLower(unicode.ToUpper(r))) {
					return
				}
			}
			at += size
		}
	}
}

// unaccented takes the marks off a Latin or Greek letter. In other scripts a mark makes another letter, as in が or й.
func unaccented(character string) string {
	if len(character) == 1 {
		return character
	}
	parts := norm.NFD.String(character)
	if first, _ := utf8.DecodeRuneInString(parts); !unicode.In(first, unicode.Latin, unicode.Greek) {
		return character
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, parts)
}

// isUnspaced reports whether r is written with no space between words, as Japanese and emoji are.
// Korean has spaces, but joins its particles to the word.
func isUnspaced(r rune) bool {
	return r >= 0x0e00 && r != unicode.ReplacementChar &&
		(r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.So))
}
