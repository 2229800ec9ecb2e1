// Package userfile reads and replaces the files that people may also edit by hand.
package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ParseError says where a file cannot be understood.
type ParseError struct {
	Path   string
	Line   int
	Reason string
}

func (e *ParseError) Error() string { return fmt.Sprintf("%s, line %d: %s", e.Path, e.Line, e.Reason) }

// ReadText gives a file's text with no byte order mark and with LF line ends.
func ReadText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return Text(path, data)
}

// Text is ReadText for a file's content.
func Text(path string, data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", &ParseError{path, 1, err.Error()}
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) {
			return "", &ParseError{path, i + 1, "the text is not UTF-8"}
		}
	}
	return UnixLines(string(data)), nil
}

// UnixLines turns every line end into LF.
var UnixLines = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace

// ReadJSON reads a file into value. Keys match in any case.
func ReadJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return ParseJSON(path, data, value)
}

// ParseJSON is ReadJSON for a file's content.
func ParseJSON(path string, data []byte, value any) error {
	content, err := Text(path, data)
	if err != nil {
		return err
	}
	err = json.Unmarshal([]byte(content), value, json.MatchCaseInsensitiveNames(true))
	lineOf := func(offset int64) int { return 1 + strings.Count(content[:min(int(offset), len(content))], "\n") }
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &ParseError{path, lineOf(syntax.ByteOffset), syntax.Err.Error()}
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return &ParseError{path, lineOf(mismatch.ByteOffset), fmt.Sprintf("the value at %q has the wrong type", mismatch.JSONPointer)}
	}
	return err
}

// Write replaces a file so that a crash leaves either the old content or the new. The folder must
// exist: a write never brings back one that its owner has removed.
func Write(path string, content []byte) error {
	dir := filepath.Dir(path)
	if err := renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(dir)); err != nil {
		return err
	}
	return SyncDir(dir)
}

// WriteJSON is Write for a value, indented for people to edit.
func WriteJSON(path string, value any) error {
	content, err := indent(value)
	if err != nil {
		return err
	}
	return Write(path, content)
}

func indent(value any) ([]byte, error) {
	content, err := json.Marshal(value, jsontext.WithIndent("  "), json.Deterministic(true))
	return append(content, '\n'), err
}

// Move renames a file or folder, durably.
func Move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return errors.Join(SyncDir(filepath.Dir(from)), SyncDir(filepath.Dir(to)))
}

// SyncDir makes a folder's entries survive a power cut.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
