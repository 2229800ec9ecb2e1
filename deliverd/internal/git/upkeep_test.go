package git_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"bellteam/deliverd/internal/git"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

// committer gives a new repository's folder, and a function that commits a file to it.
func committer(t *testing.T) (dir string, commit func(content []byte) error) {
	root := layout.Root(t.TempDir())
	expect.NoError(t, os.MkdirAll(root.ThisRun(), 0o700), os.MkdirAll(root.Bot("mio"), 0o700))
	return filepath.Join(root.Bot("mio"), ".git"), func(content []byte) error {
		repo, err := git.Open(root, root.Bot("mio"), "", new(pb.Reach))
		expect.NoError(t, err)
		defer repo.Close()
		head, err := repo.Head(t.Context())
		if err == nil {
			author := git.Signature{Name: "Mio", Email: "mio@bellteam.invalid", At: time.Now()}
			file := git.File{Path: "SKILL.md", Entry: git.EntryOf(content, false), Content: content}
			_, err = repo.Commit(t.Context(), head, author, "Change skills", []git.File{file})
		}
		return err
	}
}

func TestManyVersionsOfALargeFileTakeLittleMoreRoomThanOne(t *testing.T) {
	t.Parallel()
	dir, commit := committer(t)
	content := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	for version := range 12 {
		content = fmt.Appendln(content, "line", version)
		expect.NoError(t, commit(content))
	}
	var size int64
	expect.NoError(t, filepath.Walk(dir, func(_ string, file fs.FileInfo, err error) error {
		if err == nil {
			size += file.Size()
		}
		return err
	}))
	if size > 4<<20 {
		t.Errorf("12 versions of 1 MiB take %d KiB", size>>10)
	}
}

func TestAnEmptiedBranchIsNotTakenForANewHistory(t *testing.T) {
	t.Parallel()
	dir, commit := committer(t)
	expect.NoError(t, commit([]byte("one")), os.Truncate(filepath.Join(dir, "refs/heads/main"), 0))
	if err := commit([]byte("two")); !fault.Is(err, git.CodeUnusable) {
		t.Errorf("a commit gave %v", err)
	}
}
