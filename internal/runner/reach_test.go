package runner_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"bellteam/internal/fault"
	"bellteam/internal/runner"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

func TestOpenGivesOnlyARegularFileWithinTheReach(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	expect.NoError(t, err)
	t.Chdir(dir)
	expect.NoError(t, errors.Join(
		os.Mkdir("own", 0o700), os.WriteFile("own/file", nil, 0o600), os.Symlink("file", "own/alias"), syscall.Mkfifo("own/pipe", 0o600),
		os.Mkdir("own2", 0o700), os.WriteFile("own2/file", nil, 0o600), os.Symlink("../own2", "own/out"),
	))
	reach := &pb.Reach{Confined: true, Write: []string{filepath.Join(dir, "own")}}
	for name, want := range map[string]string{
		"own/file": "opened", "own/alias": "opened", "own/pipe": "failed", "own": "failed", "own/missing": "failed",
		"own2/file": "refused", "own/out/file": "refused", "own/../own2/file": "refused",
	} {
		got := "failed"
		if file, err := runner.Open(reach, dir+"/"+name); err == nil {
			got = "opened"
			_ = file.Close()
		} else if fault.Is(err, runner.CodeOutOfReach) {
			got = "refused"
		}
		expect.Equal(t, name, got, want)
	}
	if _, err := runner.Open(nil, filepath.Join(dir, "own", "file")); err == nil {
		t.Error("a file was opened with no reach at all")
	}
}
