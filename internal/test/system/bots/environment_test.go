package bots_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// A login shell would lose them: Debian's /etc/profile sets PATH anew.
func TestABotsCommandsFindTheProgramsThatItInstalled(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, _ *systest.Server, bot *systest.Bot) {
		for dir, name := range map[string]string{".local/bin": "from-npm", ".venv/bin": "from-pip"} {
			expect.NoError(t, os.MkdirAll(filepath.Join(bot.Dir, dir), 0o700), os.Symlink("/bin/sh", filepath.Join(bot.Dir, dir, name)))
		}
		expect.NoError(t, os.MkdirAll(filepath.Join(bot.Dir, "environment"), 0o700))
		systest.WriteFile(t, filepath.Join(bot.Dir, "environment", "env.sh"), `PATH="$BELLTEAM_PROJECT/.venv/bin:$PATH"`)
		if answer := bot.Ask(`[[sh from-npm -c true && from-pip -c 'echo both ran']]`); !strings.Contains(answer, "both ran") {
			t.Errorf("the answer is %q", answer)
		}
	})
}

func TestWhatScriptsStartOutlivesDeliverdAndEndsWithAKilledSupervisor(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	scripts := []string{"setup.sh", "env.sh"}
	for _, name := range scripts {
		systest.WriteFile(t, filepath.Join(bot.Dir, "environment", name), "nohup sleep 600 >/dev/null 2>&1 & echo $! >"+name+".pid\n")
	}
	s.Stop()
	s.Start()
	bot.Ask("hello")
	s.Run("restart", "deliverd")

	var started []systest.Process
	for _, name := range scripts {
		pid, err := strconv.Atoi(strings.TrimSpace(systest.ReadFile(t, filepath.Join(bot.Dir, name+".pid"))))
		expect.NoError(t, err)
		if started = append(started, systest.Process{PID: pid}); systest.Ended(t, systest.Process{PID: pid}) == nil {
			t.Errorf("what %s started has ended while the server runs", name)
		}
	}
	s.StopWith(syscall.SIGKILL)
	systest.Eventually(t, func() error { return systest.Ended(t, started...) })
}
