// Package clihome writes into the CLIs' shared HOME what a seat needs that gets no arguments from us,
// as Aiterm's do. It changes only its own entries, and writes nothing where they are in place.
package clihome

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/store/userfile"
)

// CodeUnreadable is the fault for a settings file that does not parse.
const CodeUnreadable = "CLI_SETTINGS_INVALID"

type object = map[string]any

// editing keeps two launches from losing each other's edits.
var editing sync.Mutex

// Home is the HOME of an environment, on whose PATH the companion programs are looked for.
type Home struct{ Env runner.Variables }

func (h Home) path(name string) string { return filepath.Join(h.Env.Get("HOME"), name) }

// edit replaces a file's text, unless change leaves it as it is. An absent file is empty.
func (h Home) edit(name string, change func(path, text string) (string, error)) error {
	editing.Lock()
	defer editing.Unlock()
	path := h.path(name)
	// A link to someone's dotfiles stays a link.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	before, err := userfile.ReadText(path)
	after := before
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		after, err = change(path, before)
	}
	if broken, ok := errors.AsType[*userfile.ParseError](err); ok {
		return fault.Conflict(CodeUnreadable, "%v. BellTeam has left the file as it is, and cannot add its entries until you correct it.", broken)
	}
	if err != nil || after == before {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return userfile.Write(path, []byte(after))
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// Quoted makes a text one word for a shell.
func Quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
