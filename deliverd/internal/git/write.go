package git

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
)

// File is a path with what a commit is to have there. With the zero Entry it is removed.
type File struct {
	Path string
	Entry
	Content []byte
}

// Commit changes these files and no others, on top of parent, and gives the new commit's id. It fails
// if the branch has moved meanwhile. Whatever else is staged in the index stays so.
func (r *Repo) Commit(ctx context.Context, parent string, author Signature, subject string, files []File) (string, error) {
	var stream, index bytes.Buffer
	name := strings.NewReplacer("<", "", ">", "", "\n", " ", "\x00", "").Replace(author.Name)
	fmt.Fprintf(&stream, "commit %s\nmark :1\ncommitter %s <%s> %d %s\ndata %d\n%s\n\n",
		r.branch, name, author.Email, author.At.Unix(), author.At.Format("-0700"), len(subject)+1, subject)
	if parent != "" {
		fmt.Fprintf(&stream, "from %s\n", parent)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, file := range files {
		if file.IsFile() {
			fmt.Fprintf(&stream, "M %s inline \"%s\"\ndata %d\n%s\n", file.Mode, quote(file.Path), len(file.Content), file.Content)
			fmt.Fprintf(&index, "%s %s\t%s\x00", file.Mode, file.ID, file.Path)
		} else {
			fmt.Fprintf(&stream, "D \"%s\"\n", quote(file.Path))
			fmt.Fprintf(&index, "0 %s\t%s\x00", emptyTree, file.Path)
		}
	}
	stream.WriteString("\nget-mark :1\ndone\n")

	id, err := r.feed(ctx, &stream, "fast-import", "--quiet", "--done")
	if err != nil {
		return "", err
	}
	// The commit stands whatever becomes of the rest. The index may be locked by the bot's own git.
	if _, err := r.feed(ctx, &index, "update-index", "-z", "--index-info"); err != nil {
		slog.WarnContext(ctx, "update a repository's index", "error", err)
	}
	if err := r.pack(ctx); err != nil {
		slog.WarnContext(ctx, "pack a repository", "error", err)
	}
	return strings.TrimSpace(id), nil
}

// FillIndex makes the index that of a commit. The absent paths are not missed in the folder.
func (r *Repo) FillIndex(ctx context.Context, commit string, absent []string) error {
	if _, err := r.run(ctx, "read-tree", commit); err != nil || len(absent) == 0 {
		return err
	}
	paths := strings.NewReader(strings.Join(absent, "\x00") + "\x00")
	_, err := r.feed(ctx, paths, "update-index", "--skip-worktree", "-z", "--stdin")
	return err
}

// Merge applies to ours what leads from base to theirs. It is not clean where the two overlap, or are no text.
func (r *Repo) Merge(ctx context.Context, ours, base, theirs []byte) (merged []byte, clean bool, err error) {
	for name, content := range map[string][]byte{"ours": ours, "base": base, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(r.standIn, name), content, 0o600); err != nil {
			return nil, false, err
		}
	}
	merged, err = r.command(ctx, "merge-file", "--stdout", "ours", "base", "theirs").Output()
	return merged, err == nil, ctx.Err()
}
