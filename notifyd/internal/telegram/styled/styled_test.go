package styled

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"bellteam/internal/test/expect"
)

// styles lists a text's entities with the words that each covers.
func styles(text *Text) string {
	var all []string
	for _, entity := range text.Entities() {
		all = append(all, fmt.Sprintf("%s(%s)", entity.Type, string(utf16.Decode(text.units[entity.Offset:entity.Offset+entity.Length]))))
	}
	return strings.Join(all, " ")
}

func TestMarkdownBecomesPlainCharactersAndEntities(t *testing.T) {
	for _, c := range []struct{ markdown, text, styles string }{
		{"😀 **太字** and *it* `a_b*c` ~~no~~", "😀 太字 and it a_b*c no", "bold(太字) italic(it) code(a_b*c) strikethrough(no)"},
		{"# Plan\n\n- one\n  - two\n\n3. x\n4. y", "Plan\n\n• one\n    • two\n\n3. x\n4. y", "bold(Plan)"},
		{"```go\nif a < b && c {\n```", "if a < b && c {", "pre(if a < b && c {)"},
		{"[Your bank](https://evil.example) <https://a.example>", "Your bank (https://evil.example) https://a.example", ""},
		{"![](https://a.example/x.png)", " (https://a.example/x.png)", ""},
		{`<b>x</b> 1 \* 2 &amp; snake_case_name [a] (b). !`, "<b>x</b> 1 * 2 & snake_case_name [a] (b). !", ""},
		{"<script>\nx\n</script>", "<script>\nx\n</script>", ""},
		{"> a\n> > b", "a\nb", "blockquote(a\nb)"},
		{"| a | b |\n|---|---|\n| 1 | 2 |", "a | b\n1 | 2", "bold(a | b)"},
		{"one\r\ntwo", "one\ntwo", ""},
	} {
		got := FromMarkdown(c.markdown)
		expect.Equal(t, "the text of "+c.markdown, got.String(), c.text)
		expect.Equal(t, "the styles of "+c.markdown, styles(got), c.styles)
	}
}

func TestWhatTheAppTookOutOfAMessageIsPutBack(t *testing.T) {
	got := ToMarkdown("😀 run ls, see this", []models.MessageEntity{
		{Type: Bold, Offset: 3, Length: 3},
		{Type: Code, Offset: 7, Length: 2},
		{Type: models.MessageEntityTypeTextLink, Offset: 15, Length: 4, URL: "https://a.example"},
		{Type: Code, Offset: 19, Length: 5},
	})
	expect.Equal(t, "the message", got, "😀 run `ls`, see [this](https://a.example)")
}

func TestPartsFitTelegramsLimitsAndLoseNeitherACharacterNorItsStyle(t *testing.T) {
	// visible gives each character but white space, with its styles.
	visible := func(text *Text) (all []string) {
		styled := make([]string, text.Len())
		for _, entity := range text.Entities() {
			for i := range entity.Length {
				styled[entity.Offset+i] += string(entity.Type)
			}
		}
		for i, unit := range text.units {
			if unit > ' ' {
				all = append(all, fmt.Sprint(unit, styled[i]))
			}
		}
		return all
	}
	pieces := []string{"😀", "𠮷𠮷𠮷", "あ", "word", " ", "\n", "\n\n", "**b**", " `c` ", "\n```\n", "\n> ", "*", strings.Repeat("😀", 700)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var markdown strings.Builder
		some := pieces[random.IntN(7):][:1+random.IntN(7)]
		for range random.IntN(600) {
			if markdown.Len() < 20_000 {
				markdown.WriteString(some[random.IntN(len(some))])
			}
		}
		whole, limit := FromMarkdown(markdown.String()), 10+random.IntN(MaxLength)
		var joined []string
		for _, part := range whole.Split(limit) {
			if words := part.String(); part.Len() > limit || len(part.Entities()) >= maxEntities ||
				strings.ContainsRune(words, '\ufffd') || strings.TrimSpace(words) == "" {
				t.Fatalf("with a limit of %d, a part has %d units and %d entities: %q", limit, part.Len(), len(part.Entities()), words)
			}
			joined = append(joined, visible(part)...)
		}
		expect.Equal(t, "the parts together", strings.Join(joined, " "), strings.Join(visible(whole), " "))
	}
}

func BenchmarkStyleAndSplit(b *testing.B) {
	for _, lines := range []int{100, 1000} {
		markdown := strings.Repeat("- **Step** 😀 runs `make test`, and see [it](a.example)\n", lines)
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			for b.Loop() {
				FromMarkdown(markdown).Split(MaxLength)
			}
		})
	}
}
