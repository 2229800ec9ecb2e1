package systest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/systest"
)

// A login shell would lose them: Debian's /etc/profile sets PATH anew.
func TestABotsCommandsFindTheProgramsThatItInstalled(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, _ *systest.Server, bot *systest.Bot) {
		for dir, name := range map[string]string{".local/bin": "from-npm", ".venv/bin": "from-pip"} {
			succeed(t, os.MkdirAll(filepath.Join(bot.Dir, dir), 0o700), os.Symlink("/bin/sh", filepath.Join(bot.Dir, dir, name)))
		}
		succeed(t, os.MkdirAll(filepath.Join(bot.Dir, "environment"), 0o700))
		systest.WriteFile(t, filepath.Join(bot.Dir, "environment", "env.sh"), `PATH="$BELLTEAM_PROJECT/.venv/bin:$PATH"`)
		if answer := bot.Ask(`[[sh from-npm -c true && from-pip -c 'echo both ran']]`); !strings.Contains(answer, "both ran") {
			t.Errorf("the answer is %q", answer)
		}
	})
}
