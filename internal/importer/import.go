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

	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
)

type Config struct {
	// Source is the folder to read, and OldRoot the path by which its bots knew it.
	Source, OldRoot string
	// State is the original's state volume, if that is not within Source or beside it.
	State string
	Root  layout.Root
	// Remarks is told what is skipped or changed, and Progress how far the work has come.
	Remarks, Progress io.Writer
}

// An Import is one under way. The names that it takes are paths within the root.
type Import struct {
	Config
	source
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

func newImport(config Config) *Import {
	from := openSource(config)
	return &Import{
		Config: config,
		source: from,
		report: report{remarks: config.Remarks, progress: config.Progress, showName: from.originalName},
		taken:  map[string]bool{},
		names:  map[string]string{},
	}
}

// Run takes the steps, copies the rest, and gives a summary. The caller holds the root's lock.
func Run(ctx context.Context, config Config, steps ...Step) (summary string, err error) {
	im := newImport(config)
	if im.target, err = os.OpenRoot(string(im.Root)); err != nil {
		return "", err
	}
	defer im.target.Close()
	if err := errors.Join(os.RemoveAll(im.Root.Importing()), os.MkdirAll(im.Root.Importing(), 0o700)); err != nil {
		return "", err
	}
	im.holders = map[string][]string{
		Bots:  im.findHolders(Bots, im.botFolders(), "bot.json"),
		Rooms: im.findHolders(Rooms, im.list(Rooms), "room.json"),
	}
	for _, step := range append(steps, copyRest) {
		if err := step(ctx, im); err != nil {
			return "", fmt.Errorf("the import has stopped, and running it again goes on from there: %w",
				cmp.Or(context.Cause(ctx), err))
		}
		im.flush()
	}
	if err := userfile.SyncTree(string(im.Root)); err != nil {
		return "", err
	}
	return im.summary(), os.RemoveAll(im.Root.Importing())
}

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
