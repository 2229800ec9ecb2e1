// Package lookalike tells whether a reader could take one name for another.
package lookalike

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// table has a line for each character that looks like others: the character, a tab, and those others. It is text, and
// not the map of the library that it is made from, which every daemon would build as it starts.
//
//go:embed confusables.txt
var table string

var prototypes = sync.OnceValue(func() map[rune]string {
	all := map[rune]string{}
	for line := range strings.Lines(table) {
		if character, prototype, isEntry := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); isEntry {
			r, _ := utf8.DecodeRuneInString(character)
			all[r] = prototype
		}
	}
	return all
})

// A Shape is what is left of a name without its case, width, accents, spacing, punctuation and choice of alphabet.
// It is taken both as written and in lower case, since the Cyrillic Н looks like H, and н does not look like h.
type Shape struct{ asWritten, inLowerCase string }

// Of gives a name's shape.
func Of(name string) Shape {
	name = norm.NFKD.String(name)
	return Shape{skeleton(name), skeleton(strings.ToLower(name))}
}

// Resembles reports whether two names could be taken for each other.
func (s Shape) Resembles(other Shape) bool {
	return s.asWritten == other.asWritten || s.inLowerCase == other.inLowerCase ||
		s.asWritten == other.inLowerCase || s.inLowerCase == other.asWritten
}

// IsBlank reports whether nothing of a name can be seen.
func IsBlank(name string) bool { return keep(name, isVisible) == "" }

func skeleton(name string) string {
	// A name without letters, such as an emoji, goes by all that can be seen of it.
	letters := keep(name, isLetter)
	if letters == "" {
		return keep(name, isVisible)
	}
	// The second round is for letters that have a prototype only in lower case, as m has rn.
	letters = substitute(strings.ToLower(substitute(letters)))
	// A capital I looks like an l, and stands for an i.
	return strings.ReplaceAll(letters, "i", "l")
}

func substitute(name string) string {
	var out strings.Builder
	for _, r := range name {
		if prototype, isListed := prototypes()[r]; isListed {
			out.WriteString(keep(prototype, func(r rune) bool { return isLetter(r) || !unicode.IsMark(r) }))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func keep(name string, wanted func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !wanted(r) }), "")
}

// isLetter also takes the voicing marks of kana, which make another name, and a symbol that looks like a letter.
func isLetter(r rune) bool {
	if unicode.IsSymbol(r) {
		r, _ = utf8.DecodeRuneInString(prototypes()[r] + " ")
	}
	return isVisible(r) && (unicode.IsLetter(r) || unicode.IsNumber(r) || r == '\u3099' || r == '\u309a')
}

func isVisible(r rune) bool {
	const brailleBlank = '\u2800'
	return r != brailleBlank && unicode.IsGraphic(r) &&
		!unicode.In(r, unicode.Z, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
