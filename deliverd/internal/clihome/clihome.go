// Package clihome writes into the CLIs' settings what a seat needs that gets no arguments from us, as Aiterm's do.
// It writes in the owner's HOME, from which each bot's is made. It changes only its own entries, and writes nothing where they are in place.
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
type Home struct {
	Env runner.Variables
	// OfBot says that it is a bot's HOME, out of which no link is followed.
	OfBot bool
}

func (h Home) path(name string) string { return filepath.Join(h.Env.Get("HOME"), name) }

// edit replaces a file's text, unless change leaves it as it is. An absent file is empty.
func (h Home) edit(name string, change func(path, text string) (string, error)) error {
	editing.Lock()
	defer editing.Unlock()
	folder, name := h.locate(name)
	before, err := folder.ReadText(name)
	after := before
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		after, err = change(folder.Path(name), before)
	}
	if broken, ok := errors.AsType[*userfile.ParseError](err); ok {
		return fault.Conflict(CodeUnreadable, "%v. BellTeam has left the file as it is, and cannot add its entries until you correct it.", broken)
	}
	if err != nil || after == before {
		return err
	}
	if err := os.MkdirAll(string(folder), 0o700); err != nil {
		return err
	}
	return folder.Write(name, []byte(after))
}

// locate gives the folder that an edit stays in, and the file's name there. The owner's link to dotfiles stays a link.
func (h Home) locate(name string) (userfile.Folder, string) {
	if h.OfBot {
		return userfile.Folder(h.path("")), name
	}
	path := h.path(name)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return userfile.Folder(filepath.Dir(path)), filepath.Base(path)
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

// Quoted makes a text one word for a shell.
func Quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
