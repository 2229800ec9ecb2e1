package fts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bellteam/internal/content/text"
)

const (
	maxQueryLength = 500
	// A shorter word is matched whole: "AI" should not find "air".
	minPrefixLength = 3
)

// Query is what someone typed. Every character of it is text, and none is an operator.
type Query struct{ phrases []phrase }

// phrase is tokens that must follow each other.
type phrase struct {
	tokens []token
	// prefix lets the last token be the beginning of a longer one.
	prefix bool
}

// Parse reads a query, all of whose words must match. Spaces and commas part the words; what other
// punctuation joins, as in "config.toml", must be found together. An empty or overlong query is the
// fault SEARCH_QUERY_INVALID, and one of punctuation alone finds nothing.
func Parse(typed string) (Query, error) {
	typed = strings.TrimSpace(typed)
	if err := text.Check(text.Rule{Key: "query", Code: "SEARCH_QUERY_INVALID", Value: typed, Min: 1, Max: maxQueryLength}); err != nil {
		return Query{}, err
	}
	var query Query
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",、，", r) }
	for field := range strings.FieldsFuncSeq(typed, isSeparator) {
		tokens := tokenize(field)
		if n := len(tokens); n > 1 && tokens[n-2].shape == pair {
			tokens = tokens[:n-1] // The pair holds the tail, and the text's run may go on.
		}
		if len(tokens) > 0 {
			last := tokens[len(tokens)-1]
			query.phrases = append(query.phrases,
				phrase{tokens, last.shape == tail || utf8.RuneCountInString(last.text) >= minPrefixLength})
		}
	}
	return query, nil
}

// Match is the right-hand side of MATCH.
func (q Query) Match() string {
	if len(q.phrases) == 0 {
		return `""`
	}
	var match strings.Builder
	for _, phrase := range q.phrases {
		match.WriteByte('"')
		for _, token := range phrase.tokens { // No token holds a quote.
			match.WriteString(token.text + " ")
		}
		match.WriteByte('"')
		if phrase.prefix {
			match.WriteByte('*')
		}
		match.WriteByte(' ')
	}
	return match.String()
}

// Excerpt gives, as one line of plain text, at most width characters of Markdown around the first
// match, or from its beginning if there is none. An ellipsis marks each cut.
func (q Query) Excerpt(markdown string, width int) string {
	content := text.Plain(markdown)
	start, found := q.find(content)
	if !found { // It may be in a link's address.
		written := text.OneLine(markdown)
		if start, found = q.find(written); found {
			content = written
		}
	}
	// A quarter goes before the match, or more when little follows it.
	before := max(width/4, width-1-utf8.RuneCountInString(content[start:]))
	for ; before > 0 && start > 0; before-- {
		_, size := utf8.DecodeLastRuneInString(content[:start])
		start -= size
	}
	if utf8.RuneCountInString(content[:start]) > 1 {
		content = "…" + content[start:]
	}
	return text.Cut(content, width)
}

func (q Query) find(content string) (start int, found bool) {
	tokens := tokenize(content)
	for i, token := range tokens {
		if slices.ContainsFunc(q.phrases, func(p phrase) bool { return p.begins(tokens[i:]) }) {
			return token.at, true
		}
	}
	return 0, false
}

func (p phrase) begins(tokens []token) bool {
	if len(tokens) < len(p.tokens) {
		return false
	}
	for i, want := range p.tokens {
		rest, found := strings.CutPrefix(tokens[i].text, want.text)
		if mayGoOn := p.prefix && i == len(p.tokens)-1; !found || rest != "" && !mayGoOn {
			return false
		}
	}
	return true
}
