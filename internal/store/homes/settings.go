package homes

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/store/userfile"
)

// ShareList is a file in the owner's HOME that names more to give to every bot, one path or pattern on each line.
const ShareList = ".bellteam-share"

// settings are the patterns, as for path.Match, of the configuration in the owner's HOME. None is a login or a
// conversation. A folder such as skills/ is shared entry by entry, so that a bot and its CLI can add their own.
var settings = slices.Concat(
	within(".claude", "settings.json", "*.md", "*.sh", "agents/*", "commands/*", "hooks/*", "output-styles/*", "rules/*",
		"scripts/*", "skills/*", "plugins/*.json", "plugins/cache/*", "plugins/marketplaces/*"),
	within(".codex", "*.toml", "*.md", "hooks.json", "agents/*", "hooks/*", "prompts/*", "rules/*", "skills/*", "plugins/cache/*"),
	within(".cursor", "cli-config.json", "hooks.json", "mcp.json", "*.md", "commands/*", "hooks/*", "rules/*", "skills/*"),
	within(".gemini", "settings.json", "trustedFolders.json", "*.md", "agents/*", "commands/*", "extensions/*", "policies/*", "skills/*"),
	within(".grok", "*.toml", "*.md", "agents/*", "hooks/*", "skills/*"),
	within(".config/opencode", "opencode.json*", "*.md", "agents/*", "commands/*", "plugins/*", "skills/*", "tools/*"),
	within(".config/git", "config", "attributes", "ignore"),
	[]string{".gitconfig", ".agents/skills/*", ".config/rtk/*"},
)

func within(dir string, patterns ...string) (joined []string) {
	for _, pattern := range patterns {
		joined = append(joined, dir+"/"+pattern)
	}
	return joined
}

func (h Homes) sharedPatterns() []string {
	listed, _ := userfile.ReadText(filepath.Join(h.Owner, ShareList)) // Few owners have one.
	patterns := slices.Clone(settings)
	for line := range strings.Lines(listed) {
		line = filepath.Clean(strings.TrimPrefix(strings.TrimSpace(line), "~/"))
		if line != "." && !strings.HasPrefix(line, "#") && filepath.IsLocal(line) {
			patterns = append(patterns, line)
		}
	}
	return patterns
}

// An original is a file or a folder of the owner's. Its name is within the HOME, and its path has no links in it.
type original struct {
	fs.FileInfo
	name, path string
}

// find leaves out the hidden entries that only a star matches. They are a CLI's own, such as Codex's skills/.system.
func (h Homes) find(patterns []string) (found []original) {
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(h.Owner), pattern) // A bad pattern matches nothing.
		for _, name := range names {
			path, ok := h.resolve(name)
			info, err := os.Stat(path)
			hidden := strings.HasPrefix(filepath.Base(name), ".") && strings.HasPrefix(filepath.Base(pattern), "*")
			if ok && err == nil && !hidden && (info.IsDir() || info.Mode().IsRegular()) {
				found = append(found, original{info, name, path})
			}
		}
	}
	return found
}

// resolve follows the owner's links, as to a folder of dotfiles, unless one would give away the server's own data.
func (h Homes) resolve(name string) (path string, ok bool) {
	path, err := filepath.EvalSymlinks(filepath.Join(h.Owner, name))
	if err != nil {
		return "", false
	}
	root, _ := filepath.EvalSymlinks(string(h.Root))
	owner, _ := filepath.EvalSymlinks(h.Owner)
	if holds(path, root) || holds(path, owner) {
		return "", false
	}
	isOwners := holds(owner, path) && !holds(owner, root)
	return path, !holds(root, path) || isOwners || holds(filepath.Join(root, "shared", "tools"), path)
}

func holds(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// placedSettings lists what placeSettings has put into a HOME, so that it goes when the owner's original does.
const placedSettings = Ours + "/settings.json"

// placeSettings copies files and links folders. A CLI may write to its settings, and the sandbox would lose
// sight of a linked file as soon as an editor replaced it.
func (h Homes) placeSettings(home Home) error {
	originals := h.find(h.sharedPatterns())
	names := []string{}
	for _, found := range originals {
		names = append(names, found.name)
	}
	var before []string
	home.recall(placedSettings, &before)
	for _, name := range before {
		if !slices.Contains(names, name) {
			home.withdraw(name)
		}
	}
	failures := []error{home.placeJSON(placedSettings, names)}
	for _, found := range originals {
		if found.IsDir() {
			failures = append(failures, home.placeLink(found.name, found.path))
		} else if content, err := os.ReadFile(found.path); err != nil {
			failures = append(failures, unlessMissing(err))
		} else {
			failures = append(failures, home.Place(found.name, h.repoint(content, home), 0o600|found.Mode()&0o100))
		}
	}
	return errors.Join(failures...)
}

// repoint changes the paths in the owner's settings that have to be the bot's own: caches, and the file by
// whose path Codex knows the hooks that it trusts.
func (h Homes) repoint(content []byte, home Home) []byte {
	for _, name := range []string{"/.cache/", "/.codex/hooks.json"} {
		content = bytes.ReplaceAll(content, []byte(h.Owner+name), []byte(string(home.Folder)+name))
	}
	return content
}
