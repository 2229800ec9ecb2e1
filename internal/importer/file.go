package importer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"bellteam/internal/store/layout"
)

// partialName is the name of a file until it is whole.
const partialName = ".bellteam-import"

var (
	// leftovers are temporary files, indexes and read positions. Leaving them out loses nothing.
	leftovers = []string{
		"*/*.json*.tmp", "bots/*/*.json*.tmp", "rooms/*/*.json*.tmp", "state/*/*.tmp", "owner/*.tmp",
		"bots/*/rag/index.db*", "shared/rag/index.db*", "logs/self-turns.json", "state/bots/.initialized",
	}
	scripts   = []string{"bots/*/environment/*.sh"}
	textFiles = []string{
		"bots/*/rag/notes/*.md", "shared/rag/notes/*.md", "bots/*/memory/*.md",
		"owner/user-rules.md", "shared/tools/github/gitconfig",
	}
	// mayBeLinks are the folders that may be links to another disk.
	mayBeLinks = []string{"*", "bots/*", "rooms/*"}
)

// copyRest copies what no step has taken: the data folder, and then what the original keeps elsewhere.
func copyRest(ctx context.Context, im *Import) error {
	elsewhere := im.keptElsewhere()
	for _, original := range im.moved {
		im.Take(original)
	}
	seen := 0
	var walk func(name string) error
	walk = func(name string) error {
		im.Advance("Copying files", seen)
		seen++
		enters, err := im.copyOne(name)
		if err = cmp.Or(err, ctx.Err()); err != nil || !enters {
			return err
		}
		for _, entry := range im.list(name) {
			if inner := path.Join(name, entry); !elsewhere[inner] {
				if err := walk(inner); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if err := walk("."); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(elsewhere)) {
		if im.isWithinTaken(name) || !mayExist(im.From(name)) {
			continue
		}
		if err := im.target.MkdirAll(path.Dir(name), 0o700); err != nil {
			im.Leave(name, cause(err))
		} else if err := walk(name); err != nil {
			return err
		}
	}
	return nil
}

func (im *Import) isWithinTaken(name string) bool {
	return name != "." && (im.taken[name] || im.isWithinTaken(path.Dir(name)))
}

// copyOne reports whether name is a folder whose contents are to be copied too.
func (im *Import) copyOne(name string) (enters bool, err error) {
	if im.taken[name] || layout.Matches(name, leftovers...) {
		return false, nil
	}
	stat := os.Lstat
	if layout.Matches(name, mayBeLinks...) {
		stat = os.Stat
	}
	info, err := stat(im.From(name))
	isState := strings.HasPrefix(name, "state/") || strings.HasPrefix(name, "logs/")
	switch {
	case err != nil:
		im.Unreadable(name, err)
	case layout.Matches(name, "bots/*/.cache"):
		im.Leave(name, "it is a cache")
	case name == "run" || isState && !info.IsDir():
		im.Leave(name, "this BellTeam has no use for it")
	case info.IsDir():
		if present, err := im.target.Lstat(name); err == nil && !present.IsDir() {
			im.Leave(name, nameTaken)
			return false, nil
		}
		if isState {
			return true, nil
		}
		return true, im.target.MkdirAll(name, info.Mode().Perm()|0o700)
	case info.Mode().IsRegular():
		return false, im.copyFile(name, info)
	case info.Mode().Type() == fs.ModeSymlink:
		return false, im.copyLink(name)
	default:
		im.Leave(name, "it is a socket, a pipe or a device")
	}
	return false, nil
}

const nameTaken = "the data folder has another by that name, which stays"

// needsCopy reports whether the root still needs a file. An imported file keeps its source's time,
// which is how a later import recognises it.
func (im *Import) needsCopy(name string, source fs.FileInfo) bool {
	present, err := im.target.Lstat(name)
	if err == nil && present.ModTime().Unix() != source.ModTime().Unix() {
		im.Leave(name, nameTaken)
		return false
	}
	// A power cut can leave a file that was never synced empty.
	return err != nil || present.Size() == 0 && source.Size() > 0
}

func (im *Import) copyFile(name string, info fs.FileInfo) error {
	if !im.needsCopy(name, info) {
		return nil
	}
	file, err := os.OpenFile(im.From(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		im.Unreadable(name, err)
		return nil
	}
	defer file.Close()
	var content io.Reader = file
	if isScript := layout.Matches(name, scripts...); (isScript || layout.Matches(name, textFiles...)) && info.Size() <= maxLine {
		text, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		content = strings.NewReader(im.Relocate(string(text)))
		if isScript {
			content = strings.NewReader(im.RelocateCommand(Place{Name: name}, string(text)))
		}
	}
	im.Count("files")
	return im.put(name, content, info.Mode().Perm()|0o400, info.ModTime())
}

func (im *Import) put(name string, content io.Reader, mode fs.FileMode, modified time.Time) error {
	partial := path.Join(path.Dir(name), partialName)
	if err := im.target.Remove(partial); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := im.target.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Close(), im.target.Chtimes(partial, modified, modified)); err != nil {
		return err
	}
	return im.target.Rename(partial, name)
}

func (im *Import) copyLink(name string) error {
	to, err := os.Readlink(im.From(name))
	if err != nil {
		im.Unreadable(name, err)
		return nil
	}
	to = im.Relocate(to)
	if err := im.target.Symlink(to, name); !errors.Is(err, fs.ErrExist) {
		im.Count("files")
		return err
	}
	if present, _ := im.target.Readlink(name); present != to {
		im.Leave(name, nameTaken)
	}
	return nil
}

// Convert has write make the root's form of a file of the source, unless the root has the file.
func (im *Import) Convert(name string, write func(path string) error) error {
	im.Take(name)
	source, err := os.Stat(im.From(name))
	if err != nil || !im.needsCopy(name, source) {
		return err
	}
	if err := im.target.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if err := write(im.Root.Path(name)); err != nil {
		return err
	}
	return im.target.Chtimes(name, source.ModTime(), source.ModTime())
}

// Add writes a file that has no counterpart in the source, and reports whether the root lacked it.
func (im *Import) Add(name string, content []byte) (added bool, err error) {
	if present, err := im.target.Lstat(name); err == nil && present.Size() > 0 {
		return false, nil
	}
	if err := im.target.MkdirAll(path.Dir(name), 0o700); err != nil {
		return false, err
	}
	return true, im.put(name, strings.NewReader(string(content)), 0o600, time.Now())
}
