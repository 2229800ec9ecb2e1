package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// ErrNoRepository says that git does not track a folder.
var ErrNoRepository = errors.New("not a git repository")

// A Checkout is the working tree of a project. Unlike a Repo it is opened with its own config, which says how
// its files are to be read. So each setting that names a program is overridden, and git runs in a sandbox.
type Checkout struct {
	program string
	within  runner.Bot
}

// Overrides gives the variables that set keys to values above all of git's files, after count earlier ones.
func Overrides(count int, keysAndValues ...string) (entries []string) {
	for i := 0; i < len(keysAndValues); i, count = i+2, count+1 {
		entries = append(entries,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, keysAndValues[i]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, keysAndValues[i+1]))
	}
	return append(entries, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
}

// OpenCheckout fails with ErrNoRepository where git finds none within the reach.
func OpenCheckout(ctx context.Context, root layout.Root, dir string, reach *pb.Reach) (*Checkout, error) {
	program, err := Find()
	if err != nil {
		return nil, fault.Conflict(fault.From(err).Code, "git is not installed. %s", Install)
	}
	env := environment(root, "/nonexistent").With("GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1")
	settings := []string{"safe.directory", "*", "core.hooksPath", os.DevNull, "core.fsmonitor", "false", "submodule.recurse", "false"}
	c := &Checkout{program, runner.Bot{Dir: dir, Env: env.With(Overrides(0, settings...)...), Reach: reach}}
	if _, err := c.run(ctx, "rev-parse", "--show-toplevel"); err != nil {
		if strings.Contains(err.Error(), "not a git repository") {
			return nil, ErrNoRepository
		}
		return nil, err
	}
	keys, err := c.run(ctx, "config", "--list", "--name-only", "-z")
	for _, key := range records(keys) {
		if strings.HasPrefix(key, "filter.") {
			settings = append(settings, key, "")
		}
	}
	c.within.Env = env.With(Overrides(0, settings...)...)
	return c, err
}

func (c *Checkout) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := c.within.Command(ctx, c.program, args...)
	runner.StopAsGroup(cmd, syscall.SIGTERM)
	return cmd
}

// maxListing bounds what git may print in all.
const maxListing = 32 << 20

func (c *Checkout) run(ctx context.Context, args ...string) (string, error) {
	printed, isCut, err := c.runUpTo(ctx, maxListing, args...)
	if isCut {
		return "", c.blame("it has too many changed files. Add what is generated to .gitignore")
	}
	return printed, err
}

// runUpTo ends git once it has printed more than limit bytes.
func (c *Checkout) runUpTo(ctx context.Context, limit int64, args ...string) (printed string, isCut bool, err error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var complaint strings.Builder
	cmd := c.command(running, args...)
	cmd.Stderr = &complaint
	pipe, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return "", false, cmp.Or(ctx.Err(), c.blame(err.Error()))
	}
	output, _ := io.ReadAll(io.LimitReader(pipe, limit+1)) // Wait tells of a failure.
	if isCut = int64(len(output)) > limit; isCut {
		stop()
	}
	switch err := cmd.Wait(); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", false, c.blame("it took too long")
	case err != nil && !isCut:
		return "", false, cmp.Or(ctx.Err(), c.blame(cmp.Or(complaint.String(), err.Error())))
	}
	return string(output), isCut, nil
}

func (c *Checkout) blame(why string) error {
	why = text.Cut(text.OneLine(strings.ToValidUTF8(why, "?")), 500)
	return fault.Conflict(CodeUnusable, "git cannot work in %s: %s.", c.within.Dir, strings.TrimSuffix(why, "."))
}

// Branch gives the branch that is checked out, or "".
func (c *Checkout) Branch(ctx context.Context) (string, error) {
	name, err := c.run(ctx, "branch", "--show-current")
	return strings.ToValidUTF8(strings.TrimSpace(name), "\uFFFD"), err
}

// Log gives the commits that lead to one, newest first, and none for a name that is no commit.
func (c *Checkout) Log(ctx context.Context, from string, count int) ([]Commit, error) {
	listed, err := c.run(ctx, "log", "-z", "--ignore-missing", "--no-show-signature", "--encoding=UTF-8", logFormat,
		"--max-count="+strconv.Itoa(count), from+"^{commit}", "--")
	return parseLog(listed), err
}

// Body gives a commit's message after its subject, or the start of a very long one.
func (c *Checkout) Body(ctx context.Context, id string) (string, error) {
	body, _, err := c.runUpTo(ctx, 16<<10, "log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%b", id, "--")
	return strings.ToValidUTF8(strings.TrimSpace(body), "\uFFFD"), err
}

// AddWorktree checks a branch out in a folder, unless that has been done. A new branch begins at HEAD.
func (c *Checkout) AddWorktree(ctx context.Context, dir, branch string) error {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		// Either end may have moved with the data folder. It also complains of others' worktrees, which it cannot see.
		_, _ = c.run(ctx, "worktree", "repair", dir)
		return nil
	}
	earlier, err := c.Log(ctx, "refs/heads/"+branch, 1)
	if err != nil {
		return err
	}
	args := []string{"-b", branch, dir, "HEAD"}
	if len(earlier) > 0 {
		// Its folder was deleted, which git does not know.
		args = []string{"--force", "--force", dir, branch}
	}
	// The lock keeps it from being pruned by a bot that cannot see it.
	_, err = c.run(ctx, append([]string{"worktree", "add", "--quiet", "--lock", "--reason", "A bot of BellTeam works here"}, args...)...)
	return err
}

// Clone copies a remote into a new folder. The address that it keeps has no password.
func Clone(ctx context.Context, root layout.Root, from Remote, dir string) error {
	program, err := Find()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".cloning-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r, draft := &Repo{program: program, standIn: scratch, env: environment(root, scratch)}, filepath.Join(scratch, "draft")
	if _, err := r.talk(ctx, from, "clone", "--quiet", "--no-local", "--", from.URL, draft); err != nil {
		return err
	}
	if _, err := r.talk(ctx, from, "-C", draft, "remote", "set-url", "--", "origin", from.String()); err != nil {
		return err
	}
	// The same request may have come twice.
	if err := os.Rename(draft, dir); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}
