package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
)

// The tools' own servers cannot be reached from a test, so npm, git, go and curl only note how they were called.
func TestTheCompanionsAreInstalledAtTheirPins(t *testing.T) {
	programs := t.TempDir()
	calls := filepath.Join(programs, "calls")
	for _, name := range []string{"npm", "git", "go", "curl"} {
		script := "#!/bin/sh\necho \"GOTOOLCHAIN=$GOTOOLCHAIN " + name + " $*\" >>\"$CALLS\"\n"
		expect.NoError(t, os.WriteFile(filepath.Join(programs, name), []byte(script), 0o700))
	}
	dockerfile, err := os.ReadFile("Dockerfile")
	expect.NoError(t, err)
	env := []string{"PATH=" + programs + ":/usr/bin:/bin", "CALLS=" + calls, "GOTOOLCHAIN=local"}
	for _, argument := range regexp.MustCompile(`(?m)^ARG (\w+=\S+)$`).FindAllSubmatch(dockerfile, -1) {
		env = append(env, string(argument[1]))
	}
	for _, stage := range []string{"build", "install"} {
		cmd := exec.Command("bash", "extras.sh", stage, "aiterm", "throughline", "mcp-lazy", "rtk")
		cmd.Env = env
		printed, err := cmd.CombinedOutput()
		expect.NoError(t, err)
		expect.Equal(t, "warnings", string(printed), "")
	}

	noted, err := os.ReadFile(calls)
	expect.NoError(t, err)
	for _, want := range []string{
		`npm install .*aiterm-mcp@\d+\.\d+\.\d+\n`,
		`npm install .*throughline@\d+\.\d+\.\d+\n`,
		`git .* checkout .* [0-9a-f]{40}\n`,
		`GOTOOLCHAIN=auto go build `,
		`curl .*/rtk/v\d+\.\d+\.\d+/install.sh\n`,
	} {
		if !regexp.MustCompile(want).Match(noted) {
			t.Errorf("no call matches %s:\n%s", strings.TrimSuffix(want, `\n`), noted)
		}
	}
}
