package git

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// staleLock is the age at which a lock file can only have been left by a git that was killed.
	staleLock = time.Hour
	// looseKiB is how much room loose objects may take, besides a quarter of what the packs do.
	looseKiB = 2 << 10
)

// removeStaleLocks removes the locks that would stop every commit, ours and the bot's.
func (r *Repo) removeStaleLocks() {
	// .git itself may have become a link.
	dir, err := os.OpenRoot(filepath.Dir(r.dir))
	if err != nil {
		return // git says what is wrong.
	}
	defer dir.Close()
	for _, locked := range []string{r.branch, "HEAD", "index", "packed-refs"} {
		name := ".git/" + locked + ".lock"
		if lock, err := dir.Lstat(name); err == nil && time.Since(lock.ModTime()).Abs() > staleLock {
			_ = dir.Remove(name) // If it stays, git names it.
		}
	}
}

// pack goes by size, since each version of a file is stored whole until it is in one pack with the others.
// It drops no object: the stand-in does not see all that may need one, such as the bot's stashes.
func (r *Repo) pack(ctx context.Context) error {
	counted, err := r.run(ctx, "count-objects", "-v")
	kib := map[string]int{}
	for line := range strings.Lines(counted) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), ": ")
		kib[name], _ = strconv.Atoi(number)
	}
	if kib["size"] > looseKiB+kib["size-pack"]/4 {
		_, err = r.run(ctx, "repack", "-a", "-d", "--keep-unreachable", "--local", "-q", "-n")
	}
	return err
}
