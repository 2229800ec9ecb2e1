package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bellteam/internal/fault"
)

// EverHeld lists the files within some folders that any commit has had.
func (r *Repo) EverHeld(ctx context.Context, folders ...string) ([]string, error) {
	listed, err := r.run(ctx, append([]string{
		"log", "--all", "--full-history", "-m", "-z", "--format=", "--name-only", "--no-renames", "--",
	}, folders...)...)
	return slices.Compact(slices.Sorted(slices.Values(records(listed)))), err
}

// Erase rewrites every branch and tag as if these files had never been committed. A commit that changed nothing else goes.
func (r *Repo) Erase(ctx context.Context, paths []string) error {
	if err := r.checkErasable(); err != nil {
		return err
	}
	selection := "--\n:/\n:(top,exclude,literal)" + strings.Join(paths, "\n:(top,exclude,literal)") + "\n"
	history, err := r.feed(ctx, strings.NewReader(selection), "fast-export", "--no-data", "--use-done-feature", "--reencode=no",
		"--signed-tags=strip", "--tag-of-filtered-object=rewrite", "--all", "--full-history", "--stdin")
	if err != nil {
		return err
	}
	_, err = r.feed(ctx, strings.NewReader(history), "fast-import", "--quiet", "--force")
	return err
}

// DropUnreachable deletes the objects that no branch, tag or index leads to any more.
func (r *Repo) DropUnreachable(ctx context.Context) error {
	if err := r.checkErasable(); err != nil {
		return err
	}
	// These name the old commits. Erase has left a reflog in the stand-in too.
	if err := os.RemoveAll(filepath.Join(r.standIn, "logs")); err != nil {
		return err
	}
	folder, err := os.OpenRoot(filepath.Dir(r.dir))
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, name := range []string{"logs", "ORIG_HEAD", "objects/info/commit-graph", "objects/info/commit-graphs"} {
		if err := folder.RemoveAll(filepath.Join(".git", name)); err != nil {
			return err
		}
	}
	if _, err := r.run(ctx, "repack", "-a", "-d", "-l", "-q", "-n"); err != nil {
		return err
	}
	_, err = r.run(ctx, "prune", "--expire=now")
	return err
}

// checkErasable refuses a repository with work in it that the stand-in does not see, and that would be lost.
func (r *Repo) checkErasable() error {
	for _, name := range []string{"worktrees", "logs/refs/stash", "rebase-merge", "rebase-apply", "MERGE_HEAD"} {
		if _, err := os.Lstat(filepath.Join(r.dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return fault.Conflict("ERASE_BLOCKED",
				"Nothing was erased, since %s has a stash, another worktree, or a merge or rebase under way. End that first.", r.dir)
		}
	}
	return nil
}
