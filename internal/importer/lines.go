package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is above the 16 MiB that the original took in one request.
const maxLine = 32 << 20

// recordStart cannot stand inside a record, where a string's quotes are escaped.
const recordStart = `{"schema"`

// ReadLog gives each record of a file of JSON lines to take, and skips those that it cannot read.
func ReadLog[R any](ctx context.Context, im *Import, name string, take func(Place, *R) error) error {
	im.Take(name)
	file, err := os.Open(im.From(name))
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			im.Unreadable(name, err)
		}
		return nil
	}
	defer file.Close()
	lines := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 64<<10)
	var line []byte
	for at, work := (Place{name, 1}), "Reading "+name; err == nil; at.Line++ {
		im.Advance(work, at.Line-1)
		if line, err = readLine(lines, line[:0]); len(line) > maxLine {
			im.Skip(at, "the line is longer than 32 MiB")
		} else if err := cmp.Or(ctx.Err(), readRecords(im, at, bytes.TrimSpace(line), take)); err != nil {
			return err
		}
	}
	if !errors.Is(err, io.EOF) {
		im.Unreadable(name, err)
	}
	return nil
}

// readLine keeps little more than maxLine of a line that is longer.
func readLine(lines *bufio.Reader, line []byte) ([]byte, error) {
	for {
		piece, err := lines.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// readRecords reads a line. After a crash it can hold a torn record, with whole ones glued to it.
func readRecords[R any](im *Import, at Place, line []byte, take func(Place, *R) error) error {
	if record, err := decode[R](line); err == nil {
		return take(at, record)
	}
	saved := false
	for rest := line; len(rest) > 0; {
		piece := firstPiece(rest)
		rest = bytes.TrimSpace(rest[len(piece):])
		record, err := decode[R](piece)
		if err != nil {
			im.Skip(at, err.Error())
			continue
		}
		saved = true
		if err := take(at, record); err != nil {
			return err
		}
	}
	if saved {
		im.Remark(at, "records are glued together here. Those that are whole have been read")
	}
	return nil
}

// firstPiece gives the object that a line begins with, or else all before the next record.
func firstPiece(line []byte) []byte {
	if next := bytes.Index(line[1:], []byte(recordStart)); next >= 0 {
		line = line[:1+next]
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(line), jsontext.AllowInvalidUTF8(true))
	if value, err := decoder.ReadValue(); err == nil && value.Kind() == '{' {
		return line[:decoder.InputOffset()]
	}
	return line
}

func decode[R any](text []byte) (*R, error) {
	if !bytes.HasPrefix(text, []byte("{")) {
		return nil, errors.New("this is no JSON object")
	}
	record := new(R)
	// JavaScript writes half of a surrogate pair wherever it has cut a text there.
	err := json.Unmarshal(text, record, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return nil, fmt.Errorf("the value at %.80q cannot be understood", mismatch.JSONPointer)
	}
	switch {
	case err != nil:
		return nil, errors.New("the record is torn, or is not JSON")
	case !utf8.Valid(text):
		return nil, errors.New("the text is not UTF-8")
	}
	return record, nil
}
