// Package importer reads a data folder of the original BellTeam, which it never changes. Each daemon
// imports its own data with it, and whatever none of them takes is copied as it is.
//
// An import adds only what the root lacks. That is all it takes to run one twice, or to resume one.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

// Config says what to import, and where to.
type Config struct {
	// Source is the folder to read, and OldRoot the path by which its bots knew it.
	Source, OldRoot string
	Root            layout.Root
	// Remarks is told what is skipped or changed, and Progress how far the work has come.
	Remarks, Progress io.Writer
}

// An Import is one under way. The names that it takes are paths within the source, and so within the root.
type Import struct {
	Config
	report

	// target keeps a link among the copied files from leading a write out of the root.
	target *os.Root
	// taken has the names that the final copy passes over.
	taken   map[string]bool
	holders map[string][]string
	names   map[string]string
	cards   map[string][]Card
}

// A Step imports one daemon's data.
type Step func(context.Context, *Import) error

// Check refuses a source that is not what it should be, before anything is written.
func (c Config) Check() error {
	if _, err := os.ReadDir(c.Source); err != nil {
		return err
	}
	has := func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(c.Source), pattern) // Only a bad pattern fails.
		return len(found) > 0
	}
	switch {
	case isWithin(string(c.Root), c.Source) || isWithin(c.Source, string(c.Root)):
		return fmt.Errorf("%s and the data folder %s overlap, and an import never changes its source: choose another --root", c.Source, c.Root)
	case has("state/deliverd.db"):
		return fmt.Errorf("%s needs no import: start on it with `bellteam up --root`, or copy it with `bellteam backup`", c.Source)
	case !slices.ContainsFunc([]string{"bots/.initialized", "bots/*/bot.json", "rooms/*/room.json", "owner/profile.json"}, has):
		return fmt.Errorf("%s has no bots, rooms or owner: name the original's data folder, which under Docker is runtime/data", c.Source)
	}
	return nil
}

// isWithin also sees through links. The inner path need not exist.
func isWithin(inner, outer string) bool {
	folder, err := os.Stat(outer)
	for ; err == nil && inner != filepath.Dir(inner); inner = filepath.Dir(inner) {
		if resolved, err := filepath.EvalSymlinks(inner); err == nil {
			inner = resolved
		}
		if found, err := os.Stat(inner); err == nil && os.SameFile(found, folder) {
			return true
		}
	}
	return false
}

// Run takes the steps, copies the rest, and gives a summary. The caller holds the root's lock.
func Run(ctx context.Context, config Config, steps ...Step) (summary string, err error) {
	im := &Import{Config: config, report: newReport(config), taken: map[string]bool{}, names: map[string]string{}}
	if im.target, err = os.OpenRoot(string(im.Root)); err != nil {
		return "", err
	}
	defer im.target.Close()
	if err := errors.Join(os.RemoveAll(im.Root.Importing()), os.MkdirAll(im.Root.Importing(), 0o700)); err != nil {
		return "", err
	}
	im.holders = map[string][]string{Bots: im.findHolders(Bots, "bot.json"), Rooms: im.findHolders(Rooms, "room.json")}
	for _, step := range append(steps, copyRest) {
		if err := step(ctx, im); err != nil {
			return "", fmt.Errorf("the import has stopped, and running it again goes on from there: %w", cmp.Or(context.Cause(ctx), err))
		}
		im.flush()
	}
	if err := userfile.SyncTree(string(im.Root)); err != nil {
		return "", err
	}
	return im.summary(), os.RemoveAll(im.Root.Importing())
}

// From gives a name's path in the source.
func (im *Import) From(name string) string { return filepath.Join(im.Source, name) }

// ReadJSON takes a file and reads it into value. It reports whether the file was there and sound.
func (im *Import) ReadJSON(name string, value any) bool {
	im.Take(name)
	err := ReadJSON(im.From(name), value)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		im.Unreadable(name, err)
	}
	return err == nil
}

// Take keeps a file or folder from being copied.
func (im *Import) Take(name string) { im.taken[name] = true }
