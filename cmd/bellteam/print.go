package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-isatty"
	"golang.org/x/text/width"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/text"
	"bellteam/internal/wire"
)

func isTerminal() bool { return isatty.IsTerminal(os.Stdout.Fd()) }

func printJSON(message proto.Message) error { return printEncoded(wire.Marshal(message)) }

// printEncoded prints JSON on one line. JSON may hold some control characters as they are, which are escaped here.
func printEncoded(encoded []byte) error {
	var line strings.Builder
	for _, r := range cmp.Or(strings.TrimSpace(string(encoded)), "{}") {
		if r >= ' ' && steersTerminal(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, err := fmt.Println(line.String())
	return err
}

// remark tells the person something that is no part of a command's result.
func remark(format string, args ...any) {
	fmt.Fprintln(os.Stderr, printable(fmt.Sprintf(format, args...)))
}

// steersTerminal is true of control characters, and of those that make text read in another order than it has.
func steersTerminal(r rune) bool {
	reorders := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
	return unicode.IsControl(r) && r != '\n' && r != '\t' || reorders
}

// printable keeps a bot's words from steering the terminal with escape sequences.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if steersTerminal(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func printableOnTerminal(text string) string {
	if isTerminal() {
		return printable(text)
	}
	return text
}

const timeFormat = "2006-01-02 15:04"

// when gives a time in this machine's zone.
func when(at *timestamppb.Timestamp) string {
	if at == nil {
		return "-"
	}
	return at.AsTime().Local().Format(timeFormat)
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

// brief gives the beginning of a text, on one line.
func brief(whole string) string { return text.Cut(text.OneLine(whole), 80) }

// indent gives each line of a text indented and ended, and nothing for no text.
func indent(lines string) string {
	if lines = strings.TrimRight(lines, "\r\n"); lines == "" {
		return ""
	}
	return "    " + strings.ReplaceAll(lines, "\n", "\n    ") + "\n"
}

// facts lays out labels and their values, which alternate. It leaves out those that are empty.
func facts(pairs ...string) string {
	var lines strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		if label, value := pair[0]+":", pair[1]; strings.Contains(value, "\n") {
			lines.WriteString(label + "\n" + indent(value))
		} else if value != "" {
			fmt.Fprintf(&lines, "%-15s %s\n", label, value)
		}
	}
	return lines.String()
}

// printableTo passes on only what is printable. Each write must be whole characters.
type printableTo struct{ io.Writer }

func (p printableTo) Write(text []byte) (int, error) {
	_, err := io.WriteString(p.Writer, printable(string(text)))
	return len(text), err
}

// A table lines up its columns. text/tabwriter would count a Japanese character as one cell, not two.
type table [][]string

func (t *table) add(cells ...any) {
	var row []string
	for _, cell := range cells {
		row = append(row, text.OneLine(printable(fmt.Sprint(cell))))
	}
	*t = append(*t, row)
}

func (t *table) String() string {
	widths := map[int]int{}
	for _, row := range *t {
		for column, cell := range row {
			widths[column] = max(widths[column], cellsWide(cell))
		}
	}
	var text strings.Builder
	for _, row := range *t {
		var line strings.Builder
		for column, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[column]-cellsWide(cell)+2))
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}

func cellsWide(text string) (cells int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells++
		}
		cells++
	}
	return cells
}
