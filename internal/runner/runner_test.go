package runner_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
)

// startsOtherPrograms are the files that may make a process without Bot.Command. None runs a bot's code.
var startsOtherPrograms = []string{
	// BellTeam's own program.
	"internal/supervisor/*", "internal/runner/keeper.go", "internal/runner/sweep.go",
	// Bot.Command itself.
	"internal/runner/runner.go", "internal/runner/variables.go",
	// git for the history, the logins, and the set-up of the CLIs' home.
	"deliverd/internal/git/git.go", "deliverd/internal/login/key.go", "deliverd/internal/direct/login.go", "deliverd/internal/clihome/*",
	// What reads Aiterm's and Throughline's records.
	"deliverd/internal/aiterm/waiter.go", "deliverd/internal/throughline/throughline.go",
	// The browser in which a guest signs the bridge in, on the guest's own machine.
	"cmd/bellteam/internal/login/browser.go",
}

func TestABotsCodeStartsOnlyThroughTheRunner(t *testing.T) {
	makesProcess := regexp.MustCompile(`\bexec\.(Command|Cmd\{)|\b(StartProcess|ForkExec)\(|\b[eE]nv\b.*\.Command\(`)
	source := os.DirFS("../..")
	expect.NoError(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if layout.Matches(name, ".?*", "web", "ios", "internal/test", "deliverd/internal/aiterm/standin") && entry.IsDir() {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(source, name)
		if found := makesProcess.Find(text); found != nil && !layout.Matches(name, startsOtherPrograms...) {
			t.Errorf("%s has %s. Use runner.Bot.Command, or list the file here if it runs no bot's code.", name, found)
		}
		return err
	}))
}
