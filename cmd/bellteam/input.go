package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"bellteam/internal/content/text"
)

func inputIsTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// readUpTo refuses a source of more than limit bytes, without reading the rest.
func readUpTo(source io.Reader, name string, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(source, limit+1))
	if err == nil && int64(len(content)) > limit {
		err = fmt.Errorf("%s is larger than %d MiB", name, limit>>20)
	}
	return content, err
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readUpTo(file, path, limit)
}

// readText reads as much as a message holds.
func readText(source io.Reader, name string) (string, error) {
	content, err := readUpTo(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), name, text.MaxMessageBytes)
	if err == nil && !utf8.Valid(content) {
		err = fmt.Errorf("%s is not UTF-8 text", name)
	}
	return string(content), err
}

func readTextFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return readText(file, path)
}

// readInput reads prose from standard input.
func readInput() (string, error) {
	input, err := readText(os.Stdin, "standard input")
	return strings.ReplaceAll(input, "\r\n", "\n"), err
}

// A prose is a flag's text, or with - that of standard input.
type prose string

func (p *prose) UnmarshalText(given []byte) (err error) {
	value := string(given)
	if value == "-" {
		value, err = readInput()
	}
	*p = prose(value)
	return err
}

// readSecret reads a line from a terminal without showing it, or all of any other standard input. An argument would
// leave the secret in the shell's history and in the list of processes.
func readSecret(prompt string) (string, error) {
	if inputIsTerminal() {
		fmt.Fprintf(os.Stderr, "%s: ", printable(prompt))
		defer fmt.Fprintln(os.Stderr)
		secret, err := term.ReadPassword(int(os.Stdin.Fd()))
		return strings.ToValidUTF8(string(secret), "?"), err
	}
	secret, err := readText(os.Stdin, "standard input")
	// A key of several lines keeps its last line end, which ssh needs.
	if line := strings.TrimRight(secret, "\r\n"); !strings.Contains(line, "\n") {
		secret = line
	}
	return secret, err
}
