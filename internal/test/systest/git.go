package systest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/testenv"
)

// Git runs as a person would, with no configuration of this machine's.
func Git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Someone", "-c", "user.email=someone@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + testenv.SystemPath, "GIT_CONFIG_NOSYSTEM=1"}
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, printed)
	}
	return strings.TrimRight(string(printed), "\n")
}

// RepositoryOf makes a git repository with one commit of the files.
func RepositoryOf(t *testing.T, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), "steward")
	WriteFiles(t, dir, files)
	Git(t, dir, "init", "-q", "-b", "trunk")
	Git(t, dir, "add", "-Af")
	Git(t, dir, "commit", "-qm", "Begin")
	return dir
}
