package styled

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"bellteam/internal/content/text"
)

// longestMarkdown is the size from which the web app, too, takes a message as plain text.
const longestMarkdown = 64_000

// FromMarkdown styles what a bot has written. A link's address is always shown, and HTML stays text.
func FromMarkdown(markdown string) *Text {
	if len(markdown) > longestMarkdown {
		return Plain(markdown)
	}
	w := &writer{Text: new(Text), source: []byte(markdown)}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser()
	w.children(parser.Parse(source.NewReader(w.source)), "\n\n")
	return w.Text
}

type writer struct {
	*Text
	source []byte
	// lists counts the lists that the next words are in.
	lists int
	// open are the styles that they are in.
	open []models.MessageEntityType
}

func (w *writer) children(parent ast.Node, between string) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if child != parent.FirstChild() {
			w.Add(between)
		}
		w.node(child)
	}
}

func (w *writer) node(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading, *gfm.TableHeader:
		w.style(Bold, node)
	case *ast.Blockquote:
		w.style(models.MessageEntityTypeBlockquote, node)
	case *gfm.Strikethrough:
		w.style(models.MessageEntityTypeStrikethrough, node)
	case *ast.Emphasis:
		if node.Level == 1 {
			w.style(Italic, node)
		} else {
			w.style(Bold, node)
		}
	case *ast.CodeSpan:
		w.style(Code, node)
	case *ast.FencedCodeBlock:
		w.within(models.MessageEntity{Type: Block, Language: string(node.Language(w.source))}, func() { w.Add(w.lines(node)) })
	case *ast.CodeBlock:
		w.AddAs(Block, w.lines(node))
	case *ast.HTMLBlock:
		w.Add(w.lines(node))
		if node.HasClosure() {
			w.Add("\n" + strings.TrimSuffix(string(node.ClosureLine.Value(w.source)), "\n"))
		}
	case *ast.RawHTML:
		w.Add(string(node.Segments.Value(w.source)))
	case *ast.ThematicBreak:
		w.Add("———")
	case *ast.List:
		w.list(node)
	case *ast.Link:
		w.link(node, node.Destination)
	case *ast.Image:
		w.link(node, node.Destination)
	case *ast.AutoLink:
		w.Add(string(node.Label(w.source)))
	case *ast.Text:
		w.words(node)
	default:
		w.children(node, separator(node))
	}
}

// separator goes between a node's children. A table becomes lines, since a phone has no room for columns.
func separator(node ast.Node) string {
	switch node.(type) {
	case *ast.Blockquote, *gfm.Table:
		return "\n"
	case *gfm.TableHeader, *gfm.TableRow:
		return " | "
	}
	return ""
}

// style opens no style within itself. Telegram takes no quote within a quote.
func (w *writer) style(style models.MessageEntityType, node ast.Node) {
	write := func() { w.children(node, separator(node)) }
	if slices.Contains(w.open, style) {
		write()
		return
	}
	w.open = append(w.open, style)
	w.within(models.MessageEntity{Type: style}, write)
	w.open = w.open[:len(w.open)-1]
}

func (w *writer) lines(block ast.Node) string {
	return strings.TrimSuffix(string(block.Lines().Value(w.source)), "\n")
}

func (w *writer) list(list *ast.List) {
	indent := strings.Repeat("    ", min(w.lists, 4))
	w.lists++
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		if item != list.FirstChild() {
			w.Add("\n")
		}
		if list.IsOrdered() {
			w.Add(fmt.Sprintf("%s%d. ", indent, number))
		} else {
			w.Add(indent + "• ")
		}
		w.children(item, "\n")
	}
	w.lists--
}

func (w *writer) link(node ast.Node, destination []byte) {
	start, address := w.Len(), unescape(destination)
	w.children(node, "")
	if address != "" && string(utf16.Decode(w.units[start:])) != address {
		w.Add(" (" + address + ")")
	}
}

func (w *writer) words(node *ast.Text) {
	if node.IsRaw() {
		w.Add(string(node.Value(w.source)))
	} else {
		w.Add(unescape(node.Value(w.source)))
	}
	if node.SoftLineBreak() || node.HardLineBreak() {
		w.Add("\n")
	}
}

func unescape(words []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(words))))
}

// ToMarkdown gives back what Telegram's apps take out of a message as it is typed, where that would change its
// meaning: the marks around code, and the address behind a link's words.
func ToMarkdown(words string, entities []models.MessageEntity) string {
	units, done := utf16.Encode([]rune(words)), 0
	var markdown strings.Builder
	for _, entity := range entities {
		end := entity.Offset + entity.Length
		if entity.Offset < done || entity.Length <= 0 || end > len(units) {
			continue
		}
		inner := string(utf16.Decode(units[entity.Offset:end]))
		switch entity.Type {
		case Code:
			inner = "`" + inner + "`"
		case Block:
			inner = "\n" + text.Fence(inner) + "\n"
		case models.MessageEntityTypeTextLink:
			inner = "[" + inner + "](" + entity.URL + ")"
		default:
			continue
		}
		markdown.WriteString(string(utf16.Decode(units[done:entity.Offset])) + inner)
		done = end
	}
	return markdown.String() + string(utf16.Decode(units[done:]))
}
