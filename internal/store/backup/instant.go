package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"bellteam/internal/store/database"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
)

// alignTimeout is how long a server may be too busy to be caught between two writes.
const alignTimeout = time.Minute

// movableIn are the folders whose own folders can be moved, as into the trash.
var movableIn = []string{"bots", "rooms", "seats", "trash/bots", "trash/rooms"}

// An instant holds the daemons' databases as they all were at one moment, and the folders where they
// then were. That is what a power cut would leave, and the daemons know how to go on from it.
type instant struct {
	databases map[string]*sqlite.Snapshot
	folders   map[string]*os.Root
}

func capture(ctx context.Context, root layout.Root) (*instant, error) {
	in := &instant{databases: map[string]*sqlite.Snapshot{}, folders: map[string]*os.Root{}}
	daemons := database.Names(root)
	if len(daemons) == 0 {
		return in, fmt.Errorf("%s is no data folder of BellTeam: name one with --root", root)
	}
	for _, daemon := range daemons {
		path := root.Database(daemon)
		if err := database.Verify(ctx, root, daemon); err != nil {
			return in, fmt.Errorf("%s: %w: `bellteam doctor` says what to do", path, err)
		}
		snapshot, err := sqlite.OpenSnapshot(ctx, path)
		if err != nil {
			return in, fmt.Errorf("%s: %w", path, err)
		}
		in.databases[layout.Relative.Database(daemon)] = snapshot
	}
	if err := in.align(ctx); err != nil {
		return in, err
	}
	for _, parent := range movableIn {
		entries, _ := os.ReadDir(root.Path(parent)) // The walk reports what cannot be read.
		for _, entry := range entries {
			if folder, err := os.OpenRoot(root.Path(parent, entry.Name())); err == nil {
				in.folders[path.Join(parent, entry.Name())] = folder
			}
		}
	}
	return in, nil
}

// align retakes all snapshots until no daemon has written in between. It never blocks a daemon.
func (in *instant) align(ctx context.Context) error {
	for deadline := time.Now().Add(alignTimeout); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		for name, snapshot := range in.databases {
			if err := snapshot.Take(ctx); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		aligned := true
		for name, snapshot := range in.databases {
			current, err := snapshot.IsCurrent(ctx)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			aligned = aligned && current
		}
		if aligned {
			return nil
		}
	}
	return errors.New("the server has not paused between two writes for a minute: try again when it is quieter")
}

// children gives the names in a folder as they were at the instant, given those that it has now.
func (in *instant) children(parent string, now []fs.DirEntry) (names []string) {
	for _, entry := range now {
		if !entry.IsDir() || !slices.Contains(movableIn, parent) {
			names = append(names, entry.Name())
		}
	}
	for name := range in.folders {
		if path.Dir(name) == parent {
			names = append(names, path.Base(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (in *instant) close() {
	for _, snapshot := range in.databases {
		_ = snapshot.Close()
	}
	for _, folder := range in.folders {
		_ = folder.Close()
	}
}
