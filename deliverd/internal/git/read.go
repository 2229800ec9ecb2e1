package git

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha1" // It is how git names objects.
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The modes of plain files.
const (
	modePlain      = "100644"
	modeExecutable = "100755"
)

const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// Entry is what a commit has at a path. The zero Entry is nothing.
type Entry struct{ Mode, ID string }

// IsFile is false for nothing, a link and a submodule.
func (e Entry) IsFile() bool { return e.Mode == modePlain || e.IsExecutable() }

func (e Entry) IsExecutable() bool { return e.Mode == modeExecutable }

// EntryOf gives the entry that a file would have.
func EntryOf(content []byte, executable bool) Entry {
	hash := sha1.New()
	_, _ = fmt.Fprintf(hash, "blob %d\x00%s", len(content), content)
	entry := Entry{modePlain, fmt.Sprintf("%x", hash.Sum(nil))}
	if executable {
		entry.Mode = modeExecutable
	}
	return entry
}

// Signature says who made a commit, and when.
type Signature struct {
	Name, Email string
	At          time.Time
}

// Commit is a line of the log. Parent is the first, or "".
type Commit struct {
	ID, Parent, Subject string
	Author              Signature
}

// Change is one path that a commit has changed.
type Change struct {
	Path    string
	Was, Is Entry
}

// Head gives the id of the branch's newest commit, or "".
func (r *Repo) Head(ctx context.Context) (string, error) {
	id, err := r.run(ctx, "for-each-ref", "--count=1", "--format=%(objectname)", r.branch)
	// git passes over a ref that it cannot read, and the history would seem not to have begun.
	if _, missing := os.Lstat(filepath.Join(r.dir, r.branch)); err == nil && id == "" && missing == nil {
		return "", Unusable(r.dir, r.branch+" is damaged. `git fsck --lost-found` finds the commit that it named")
	}
	return strings.TrimSpace(id), err
}

// Tree gives all of a commit's entries, by path.
func (r *Repo) Tree(ctx context.Context, commit string) (map[string]Entry, error) {
	tree := map[string]Entry{}
	if commit == "" {
		return tree, nil
	}
	listed, err := r.run(ctx, "ls-tree", "-r", "-z", commit)
	for _, record := range records(listed) {
		facts, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 {
			tree[path] = Entry{fields[0], fields[2]}
		}
	}
	return tree, err
}

// Log gives the commits that lead to one, newest first, and none for an id that names no commit.
func (r *Repo) Log(ctx context.Context, from string, skip, count int) ([]Commit, error) {
	listed, err := r.run(ctx, "log", "-z", "--ignore-missing", logFormat,
		"--skip="+strconv.Itoa(skip), "--max-count="+strconv.Itoa(count), from+"^{commit}", "--")
	return parseLog(listed), err
}

const logFormat = "--format=%H%n%P%n%an%n%ae%n%at%n%s"

func parseLog(listed string) (commits []Commit) {
	for _, record := range records(strings.ToValidUTF8(listed, "\uFFFD")) {
		if lines := strings.SplitN(record, "\n", 6); len(lines) == 6 {
			parent, _, _ := strings.Cut(lines[1], " ")
			seconds, _ := strconv.ParseUint(lines[4], 10, 32) // A time that is out of range becomes the nearest.
			commits = append(commits, Commit{lines[0], parent, lines[5], Signature{lines[2], lines[3], time.Unix(int64(seconds), 0)}})
		}
	}
	return commits
}

// Changes compares a commit with its first parent.
func (r *Repo) Changes(ctx context.Context, commit Commit) (changes []Change, err error) {
	listed, err := r.run(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", cmp.Or(commit.Parent, emptyTree), commit.ID, "--")
	entry := func(mode, id string) Entry {
		if strings.Trim(mode, "0") == "" {
			return Entry{}
		}
		return Entry{mode, id}
	}
	for pair := range slices.Chunk(records(listed), 2) {
		if f := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(f) == 5 && len(pair) == 2 {
			changes = append(changes, Change{pair[1], entry(f[0], f[2]), entry(f[1], f[3])})
		}
	}
	return changes, err
}

// Contents gives the content of each entry that is a file, by id. It leaves out one over maxFile
// bytes, and any that would take the total past maxTotal.
func (r *Repo) Contents(ctx context.Context, maxFile, maxTotal int, entries ...Entry) (map[string][]byte, error) {
	var asked strings.Builder
	for _, entry := range entries {
		if entry.IsFile() {
			asked.WriteString(entry.ID + "\n")
		}
	}
	contents := map[string][]byte{}
	if asked.Len() == 0 {
		return contents, nil
	}
	cmd := r.command(ctx, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(asked.String())
	pipe, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return nil, err
	}
	for printed := bufio.NewReader(pipe); err == nil; {
		var id, kind string
		var size int
		if _, err = fmt.Fscanf(printed, "%s %s %d\n", &id, &kind, &size); err != nil {
			break
		}
		if size <= min(maxFile, maxTotal) {
			contents[id], maxTotal = make([]byte, size), maxTotal-size
			_, err = io.ReadFull(printed, contents[id])
			size = 0
		}
		_, _ = printed.Discard(size + 1) // A short read fails the next line too.
		if _, end := printed.Peek(1); err == nil && end == io.EOF {
			break
		}
	}
	_ = pipe.Close()
	return contents, r.blame(ctx, cmp.Or(cmd.Wait(), err))
}
