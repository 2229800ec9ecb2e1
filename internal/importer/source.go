package importer

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/store/layout"
)

// The original began with the layout that the root has. It has since moved each bot's records out of the bot's folder,
// and all that a bot may not read into a volume of its own. This file finds what has moved, so that the rest of an
// import can use the root's names.

// botRecords has a folder for each bot, with its bot.json, its schedule.json and the files that it has sent.
const botRecords = "state/bots"

// inVolume are the folders that the original mounts from its state volume. Each is there under its last name.
var inVolume = []string{"state", "rooms", "owner", "logs", "shared/tools/bellteam-settings", "shared/tools/apns"}

// A source is the original's data folder, with its state volume if it has one.
type source struct {
	dir, volume string
	// moved gives the original's name for a file or folder that has another in the root.
	moved map[string]string
}

func openSource(c Config) source {
	s := source{dir: c.Source, volume: c.State, moved: map[string]string{}}
	// On Linux the original's installer keeps the volume beside the data folder.
	beside := filepath.Join(c.Source, "..", "server-only", "state-data")
	if s.volume == "" && s.lacksState() && mayExist(filepath.Join(beside, botRecords)) {
		s.volume = beside
	}
	for _, file := range []string{"onboarding.json", "subscription.json"} {
		if mayExist(s.From("state/" + file)) {
			s.moved["shared/"+file] = "state/" + file
		}
	}
	for name, former := range layout.FormerPlaces {
		s.moved[layout.Relative.Server(name)] = former
	}
	if !mayExist(s.From(botRecords)) {
		return s
	}
	for _, id := range s.botFolders() {
		// The move left copies in the bots' folders, which are out of date.
		for _, file := range []string{"bot.json", "schedule.json"} {
			s.moved[path.Join(Bots, id, file)] = path.Join(botRecords, id, file)
		}
		if assets := path.Join(botRecords, id, "messages/assets"); mayExist(s.From(assets)) {
			s.moved[path.Join(Bots, id, "messages/assets")] = assets
		}
	}
	return s
}

// mayExist is true too where permission to look is denied. Reading the file then says so.
func mayExist(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// lacksState reports whether there is nothing in the places where the volume is mounted.
func (s source) lacksState() bool {
	return !slices.ContainsFunc([]string{"state", "owner", "logs"}, func(name string) bool {
		entries, _ := os.ReadDir(s.From(name)) // One that is missing has none.
		return len(entries) > 0
	})
}

// botFolders gives the names that may be bots', in order.
func (s source) botFolders() (names []string) {
	for _, folder := range []string{Bots, botRecords} {
		entries, _ := os.ReadDir(s.From(folder)) // The copy reports one that cannot be read.
		for _, entry := range entries {
			if folder == Bots || layout.IsID(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// originalName gives what the original calls a file of the root.
func (s source) originalName(name string) string {
	for folder := name; folder != "." && folder != "/"; folder = path.Dir(folder) {
		if original, isMoved := s.moved[folder]; isMoved {
			return original + name[len(folder):]
		}
	}
	return name
}

// From gives a name's path in the source.
func (s source) From(name string) string {
	name = s.originalName(name)
	for _, folder := range inVolume {
		if s.volume != "" && (name == folder || strings.HasPrefix(name, folder+"/")) {
			return filepath.Join(s.volume, path.Base(folder), name[len(folder):])
		}
	}
	return filepath.Join(s.dir, name)
}

// keptElsewhere gives the names that a walk of the data folder would miss, or find out of date.
func (s source) keptElsewhere() map[string]bool {
	names := map[string]bool{}
	for name := range s.moved {
		names[name] = true
	}
	if s.volume != "" {
		for _, name := range inVolume {
			names[name] = true
		}
	}
	return names
}
