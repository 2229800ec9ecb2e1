package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/mattn/go-isatty"
	"golang.org/x/text/width"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/text"
	"bellteam/internal/wire"
)

func isTerminal() bool { return isatty.IsTerminal(os.Stdout.Fd()) }

func printJSON(message proto.Message) error {
	_, err := fmt.Printf("%s\n", wire.Marshal(message))
	return err
}

// printable keeps a bot's words from steering the terminal with escape sequences.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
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
