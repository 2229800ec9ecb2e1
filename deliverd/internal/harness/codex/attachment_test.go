package codex

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"bellteam/internal/layout"
	pb "bellteam/proto/bellteam/v1"
)

func TestOnlyAPlainReadOfAnAttachedFileNeedsNoCard(t *testing.T) {
	root, own := layout.Root(t.TempDir()), t.TempDir()
	file := filepath.Join(root.Assets("user"), "id-1-見積.txt")
	for _, err := range []error{
		os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600), os.Symlink(file, file+".link"),
		os.WriteFile(root.Path("diary"), nil, 0o600), os.WriteFile(filepath.Join(own, "tail"), nil, 0o700),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	check := func(want bool, path, shell, flag, script string) {
		t.Helper()
		launch := &pb.Launch{Env: []string{"BELLTEAM_ROOT=" + string(root), "PATH=" + path + ":/usr/bin:/bin"}}
		if command := shellquote.Join(shell, flag, strings.ReplaceAll(script, "FILE", file)); printsOwnersFile(launch, command) != want {
			t.Errorf("with %s on PATH, %s gave %v", path, command, !want)
		}
	}
	for _, script := range []string{"cat FILE", "cat -- 'FILE'", `head -n 20 "FILE"`, "wc -l FILE", "sed -n '1,200p' FILE"} {
		check(true, own, "/bin/bash", "-c", script)
	}
	for _, script := range []string{
		"cat FILE; id", "cat FILE\nid", "cat FILE > x", "cat FILE | sh", "cat FILE FILE", "cat FILE*", `cat "FILE$(id)"`, "A=1 cat FILE",
		"sed -n '1,2w x' FILE", "sed -i 1,2p FILE", "sh FILE", "./cat FILE", "tail FILE",
		"cat FILE.link", "cat FILE.missing", "cat " + root.Path("diary"), "cat " + filepath.Dir(file) + "/../../../diary",
	} {
		check(false, own, "/bin/bash", "-c", script)
	}
	for _, shell := range []string{"bash", own + "/bash", "/bin/../tmp/bash", "/usr/bin/python3"} {
		check(false, own, shell, "-c", "cat FILE")
	}
	check(false, own, "/bin/bash", "-lc", "cat FILE")
	check(false, ".", "/bin/bash", "-c", "cat FILE")
}
