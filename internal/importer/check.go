package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

const nameBoth = "name the original's data folder, runtime/data, and give its volume bellteam-server-state with --state"

// Check refuses a source that is not what it should be, before anything is written. readBot tries a bot.json.
func (c Config) Check(readBot func(path string) error) error {
	s := openSource(c)
	for _, dir := range []string{s.dir, cmp.Or(s.volume, s.dir)} {
		if _, err := os.ReadDir(dir); err != nil {
			return err
		}
		if isWithin(string(c.Root), dir) || isWithin(dir, string(c.Root)) {
			return fmt.Errorf("%s and the data folder %s overlap, and an import never changes its source: "+
				"choose another --root", dir, c.Root)
		}
	}
	has := func(name string) bool { _, err := os.Stat(s.From(name)); return err == nil }
	switch {
	case has("state/deliverd.db"):
		return fmt.Errorf("%s needs no import: start on it with `bellteam up --root`, or copy it with `bellteam backup`", s.dir)
	case has("bellteam-settings"):
		return fmt.Errorf("%s is a state volume, without the bots' own files: %s", s.dir, nameBoth)
	case s.volume != "" && !mayExist(s.From(botRecords)):
		return fmt.Errorf("%s has no %s: %s", s.volume, botRecords, nameBoth)
	case s.volume == "" && has("state") && s.lacksState():
		return fmt.Errorf("%s has no profiles or chats, since the original keeps them in a volume: %s", s.dir, nameBoth)
	}
	return s.checkForABot(readBot)
}

func (s source) checkForABot(readBot func(path string) error) error {
	_, trouble := os.ReadDir(s.From(botRecords))
	if errors.Is(trouble, fs.ErrNotExist) {
		trouble = nil
	}
	for _, id := range s.botFolders() {
		profile := s.From(path.Join(Bots, id, "bot.json"))
		if !isHolderID(id) || !mayExist(profile) {
			continue
		}
		err := readBot(profile)
		if err == nil {
			return nil
		}
		trouble = cmp.Or(trouble, fmt.Errorf("%s: %s", placeOf(profile, err), cause(err)))
	}
	if trouble != nil {
		return fmt.Errorf("no bot could be read, so nothing was imported: %w", trouble)
	}
	return fmt.Errorf("%s has no bots: %s if it has one", s.dir, nameBoth)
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
