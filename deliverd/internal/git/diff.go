package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A Difference is one file that differs. Its Status is git's letter: A, D, M, R or T.
type Difference struct {
	Path, OldPath  string
	Status         byte
	Added, Removed int
	IsBinary       bool
}

// A Comparison is of a commit with its first parent, or of the working tree with a commit.
type Comparison struct {
	checkout *Checkout
	// command is git's, and sides its last arguments.
	command, sides []string
}

// CompareCommit compares a commit with its first parent.
func (c *Checkout) CompareCommit(commit Commit) Comparison {
	if commit.Parent == "" {
		return Comparison{c, []string{"diff-tree", "-r", "--root", "--no-commit-id"}, []string{commit.ID}}
	}
	return Comparison{c, []string{"diff-tree", "-r"}, []string{commit.Parent, commit.ID}}
}

// CompareFiles compares the tracked files with a commit, or with nothing for "".
func (c *Checkout) CompareFiles(ctx context.Context, commit string) (_ Comparison, err error) {
	if commit == "" {
		commit, err = c.run(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	// Looking into a submodule would run git there, with that repository's config.
	return Comparison{c, []string{"diff-index", "--ignore-submodules=dirty"}, []string{strings.TrimSpace(commit)}}, err
}

func (c Comparison) arguments(paths []string, format ...string) []string {
	options := []string{"--no-ext-diff", "--no-textconv", "--find-renames", "--relative"}
	return slices.Concat(c.command, options, format, c.sides, []string{"--"}, paths)
}

// List gives the files that differ.
func (c Comparison) List(ctx context.Context) (differences []Difference, err error) {
	listed, err := c.checkout.run(ctx, c.arguments(nil, "-z", "--raw", "--numstat")...)
	fields, statuses := records(listed), map[string]byte{}
	next := func() (field string) {
		if len(fields) > 0 {
			field, fields = fields[0], fields[1:]
		}
		return field
	}
	// The raw lines come first. They also name files that were only touched, which the counts leave out.
	for len(fields) > 0 {
		line := next()
		if strings.HasPrefix(line, ":") {
			status := line[strings.LastIndex(line, " ")+1]
			if status == 'R' {
				next()
			}
			statuses[next()] = status
			continue
		}
		added, rest, _ := strings.Cut(line, "\t")
		removed, path, _ := strings.Cut(rest, "\t")
		d := Difference{Path: path, IsBinary: added == "-"}
		if path == "" {
			d.OldPath, d.Path = next(), next()
		}
		d.Added, _ = strconv.Atoi(added) // Both are a dash for a binary file.
		d.Removed, _ = strconv.Atoi(removed)
		d.Status = statuses[d.Path]
		differences = append(differences, d)
	}
	return differences, err
}

// Hunks gives a file's unified diff without its header, unless that is longer than limit bytes.
func (c Comparison) Hunks(ctx context.Context, d Difference, limit int64) (hunks string, isLarge bool, err error) {
	paths := slices.DeleteFunc([]string{d.Path, d.OldPath}, func(path string) bool { return path == "" })
	patch, isLarge, err := c.checkout.runUpTo(ctx, limit, c.arguments(paths, "--patch")...)
	if start := strings.Index(patch, "\n@@ "); start >= 0 && !isLarge {
		hunks = strings.ToValidUTF8(patch[start+1:], "\uFFFD")
	}
	return hunks, isLarge, err
}

// Untracked gives the new files that are not ignored. A repository within this one is given as its folder, with a slash.
func (c *Checkout) Untracked(ctx context.Context) ([]string, error) {
	listed, err := c.run(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return records(listed), err
}
