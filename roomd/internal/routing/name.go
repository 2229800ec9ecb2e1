package routing

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	pb "bellteam/proto/bellteam/v1"
)

// Named gives the member whose name comes first in a text, in any case or width, or nil. Of two that
// begin at one place the longer counts, so a position after the name tells namesakes apart.
func Named(text string, members []*pb.Identity) (named *pb.Identity) {
	text = fold(text)
	first, longest := len(text), 0
	for _, member := range members {
		for _, name := range []string{member.GetName(), member.GetName() + " " + member.GetPosition()} {
			name = fold(strings.TrimSpace(name))
			if at := find(text, name); at >= 0 && (at < first || (at == first && len(name) > longest)) {
				named, first, longest = member, at, len(name)
			}
		}
	}
	return named
}

func fold(s string) string { return strings.ToLower(norm.NFKC.String(s)) }

// find gives where name first stands by itself in text, or -1. Next to an @ it is an address, or
// a mention, which has rules of its own.
func find(text, name string) int {
	head, _ := utf8.DecodeRuneInString(name)
	tail, _ := utf8.DecodeLastRuneInString(name)
	for from := 0; name != ""; {
		offset := strings.Index(text[from:], name)
		if offset < 0 {
			break
		}
		at := from + offset
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(name):])
		if before != '@' && after != '@' && !isOneWord(before, head) && !isOneWord(tail, after) {
			return at
		}
		from = at + 1
	}
	return -1
}

// isOneWord reports whether two neighbours belong to one word. Japanese has no spaces, so there it is
// known only of katakana: a name in kanji or hiragana runs straight into a title or a particle.
func isOneWord(a, b rune) bool {
	return (isSpaced(a) && isSpaced(b)) || (isKatakana(a) && isKatakana(b))
}

func isKatakana(r rune) bool { return unicode.Is(unicode.Katakana, r) || r == 'ー' }

func isSpaced(r rune) bool {
	return unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Digit) || r == '_'
}
