// Package homes gives each bot a HOME of its own, made from the owner's: the folder that --home names.
//
// The owner's HOME has the logins and the CLIs' configuration, and no bot writes there. A bot's HOME has its
// conversations, copies of the owner's files, and links to the owner's folders, which it can only read.
package homes

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bellteam/internal/store/layout"
)

const (
	// Temp is the bot's temporary folder, within its HOME.
	Temp = "tmp"
	// Ours is the folder of a bot's HOME in which BellTeam keeps files of its own.
	Ours = ".bellteam"
)

// Homes are those of one data folder.
type Homes struct {
	Root layout.Root
	// Owner is the owner's HOME.
	Owner string
}

// Furnish makes a bot's HOME if it has none, and brings the owner's configuration and access tokens there up to date.
func (h Homes) Furnish(botID string) error {
	if _, err := os.Lstat(h.Root.Path("trash", "homes", botID)); err == nil {
		return errors.New("the bot is in the trash") // A second HOME would keep the first from coming back.
	}
	if err := os.MkdirAll(h.Root.Home(botID), 0o700); err != nil {
		return err
	}
	return h.inHome(botID, func(home Home) error { return h.furnish(home, botID) })
}

// FurnishAll brings every HOME that there is up to date.
func (h Homes) FurnishAll() error {
	entries, err := os.ReadDir(h.Root.Homes())
	failures := []error{unlessMissing(err)}
	for _, entry := range entries {
		err := h.inHome(entry.Name(), func(home Home) error { return h.furnish(home, entry.Name()) })
		failures = append(failures, unlessMissing(err)) // It may have gone to the trash meanwhile.
	}
	return errors.Join(failures...)
}

func (h Homes) furnish(home Home, botID string) error {
	// Codex refuses a CODEX_HOME that is not there.
	return errors.Join(
		home.MakeDir(Temp),
		home.MakeDir(".codex"),
		noteLocation(home),
		h.placeSettings(home),
		h.placeGitConfig(home),
		h.placeClaudeState(home, h.Root.Bot(botID)),
		h.placeTokens(home),
	)
}

// noteLocation has Codex index its threads anew when the HOME has moved, as it has after a restore at another
// path. The index of Codex 0.177.3 has whole paths, and a thread that is not at its path cannot be resumed.
func noteLocation(home Home) error {
	const name = Ours + "/location"
	if before, _ := home.ReadText(name); before == string(home.Folder) {
		return nil
	}
	files, _ := home.List(".codex") // Without the folder there is no index.
	for _, file := range files {
		if layout.Matches(file, "state_*.sqlite*") {
			home.Discard(filepath.Join(".codex", file))
		}
	}
	return home.Place(name, []byte(home.Folder), 0o600)
}

// inHome runs work while no other daemon works in the bot's HOME. The lock is kept where the bot cannot hold it.
func (h Homes) inHome(botID string, work func(Home) error) error {
	if err := os.MkdirAll(h.Root.ThisRun(), 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(h.Root.ThisRun("home-"+botID), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return In(h.Root.Home(botID), func(home Home) error {
		// The lock file is empty until the HOME has been used in this run of the server.
		if info, err := lock.Stat(); err == nil && info.Size() == 0 && lock.Truncate(1) == nil {
			emptyTemp(home)
		}
		return work(home)
	})
}

// emptyTemp spares Aiterm's files, since its seats outlive the server.
func emptyTemp(home Home) {
	if home.MakeDir(Temp) != nil {
		return
	}
	names, _ := home.List(Temp) // What stays only takes room.
	for _, name := range names {
		if !layout.Matches(name, "claude-tmux-sockets", "aiterm-*") {
			home.Discard(filepath.Join(Temp, name))
		}
	}
}

// Linked lists the folders that the links in a bot's HOME lead to. A bot has to read them, and no more of the owner's HOME.
func (h Homes) Linked() []string {
	var folders []string
	for _, found := range h.find(h.sharedPatterns()) {
		if found.IsDir() {
			folders = append(folders, found.path)
		}
	}
	// With these, a running bot can also read the skill that the owner adds next.
	for _, pattern := range settings {
		if folder, isWhole := strings.CutSuffix(pattern, "/*"); isWhole {
			if path, ok := h.resolve(folder); ok {
				folders = append(folders, path)
			}
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// Version changes whenever something changes that Furnish takes from the owner's HOME.
func (h Homes) Version() string {
	sum := sha256.New()
	for _, found := range h.find(slices.Concat(h.sharedPatterns(), []string{ClaudeState, claudeTokens, codexTokens})) {
		fmt.Fprintln(sum, found.name, found.path, found.Size(), found.ModTime().UnixNano())
	}
	return string(sum.Sum(nil))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
