package history

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bellteam/deliverd/internal/bot"
)

const (
	identityFile = "identity.md"
	maxFile      = bot.MaxVersion

	memoryFolder = "memory/entries/"
	noteFolder   = "rag/notes/"
)

// A shelf is a folder whose files are kept.
type shelf struct{ folder, noun, extension string }

var shelves = []shelf{
	{memoryFolder, "memory", ".md"},
	{noteFolder, "notes", ".md"},
	{"docs/", "procedures", ".md"},
	{".agents/skills/", "skills", ""},
}

// neverKept are names that hold secrets or what was installed, wherever they are on a shelf.
var neverKept = []string{".*", "env.sh", "*.env", "*.pem", "*.key", "secrets", "node_modules", "venv", "__pycache__"}

// excluded keeps a `git add --all` of the bot's own from taking what must stay out. It does not list
// all that BellTeam leaves alone, since CLIs do not search what git ignores.
const excluded = `env.sh
.clean-*.sh
.env
*.env
*.pem
*.key
secrets/
node_modules/
.venv/
__pycache__/
/.cache/
/.local/
/.ignore
/.geminiignore
/AGENTS.md
/CLAUDE.md
/GEMINI.md
/TEAM.md
/schedule.json
/environment/setup.log
/memory/previous-session.md
/documents/
/integrations/
/messages/
`

// keepReadable tells ripgrep and Gemini CLI to read what stays out of git and is still the bot's to
// work with. Gemini CLI 0.72.0 would refuse to open it at all.
func keepReadable(folder *os.Root) {
	for _, name := range []string{".ignore", ".geminiignore"} {
		if _, err := folder.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			_ = folder.WriteFile(name, []byte("!/documents/\n!/integrations/\n!/messages/\n!env.sh\n!/environment/setup.log\n"), 0o600) // The next use tries again.
		}
	}
}

// shelfOf finds the shelf that a file or folder is on, unless its name keeps it out.
func shelfOf(name string) (shelf, bool) {
	for _, s := range shelves {
		if within, ok := strings.CutPrefix(name, s.folder); ok {
			return s, !slices.ContainsFunc(strings.Split(within, "/"), isNeverKept)
		}
	}
	return shelf{}, false
}

func isNeverKept(name string) bool {
	return name == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) ||
		slices.ContainsFunc(neverKept, func(pattern string) bool {
			matches, _ := path.Match(pattern, strings.ToLower(name))
			return matches
		})
}

// isKept reports whether BellTeam commits a file. identity.md is not among them, but follows bot.json.
func isKept(name string) bool {
	s, shelved := shelfOf(name)
	return name == bot.FileName || shelved && strings.HasSuffix(name, s.extension)
}

type keptFile struct {
	path string
	fs.FileInfo
}

// keptFiles lists them in order. It follows no link, and enters no checkout of another repository.
func keptFiles(folder *os.Root) (files []keptFile, err error) {
	err = fs.WalkDir(folder.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), name == ".":
			return nil
		case err != nil:
			return err
		case entry.IsDir() && !mayHoldKept(folder, name):
			return fs.SkipDir
		case entry.Type().IsRegular() && isKept(name):
			if info, err := folder.Lstat(name); err == nil && info.Size() <= maxFile {
				files = append(files, keptFile{name, info})
			}
		}
		return nil
	})
	return files, err
}

func mayHoldKept(folder *os.Root, dir string) bool {
	_, shelved := shelfOf(dir)
	if !shelved && !slices.ContainsFunc(shelves, func(s shelf) bool { return strings.HasPrefix(s.folder, dir+"/") }) {
		return false
	}
	_, err := folder.Lstat(dir + "/.git")
	return err != nil
}

func fingerprint(files []keptFile) uint64 {
	hash := fnv.New64a()
	for _, file := range files {
		_, _ = fmt.Fprintln(hash, file.path, file.Size(), file.Mode(), file.ModTime().UnixNano())
	}
	return hash.Sum64()
}
