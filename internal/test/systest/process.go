package systest

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
)

// SeatPID returns the id of the bot's seat process, which must be running.
func (b *Bot) SeatPID() int {
	b.server.tb.Helper()
	for _, seat := range b.server.Status().Seats {
		if seat.BotID == b.ID {
			return seat.PID
		}
	}
	b.server.tb.Fatalf("`bellteam status` lists no seat of %s", b.ID)
	return 0
}

// KillCLI ends the bot's CLI as a crash would.
func (b *Bot) KillCLI() {
	tb := b.server.tb
	tb.Helper()
	// The oldest child: a seat also adopts what its CLI leaves behind.
	output, err := exec.Command("pgrep", "-o", "-P", strconv.Itoa(b.SeatPID())).Output()
	expect.NoError(tb, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(output)))
	expect.NoError(tb, err)
	expect.NoError(tb, syscall.Kill(pid, syscall.SIGKILL))
}

// Kill ends a process with SIGKILL.
func Kill(t *testing.T, pid int) {
	t.Helper()
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
}

// AwaitEnd waits for the end of the process whose id is in a file.
func AwaitEnd(tb testing.TB, pidFile string) {
	tb.Helper()
	pid, _ := strconv.Atoi(strings.TrimSpace(ReadFile(tb, pidFile)))
	Eventually(tb, func() error {
		if err := syscall.Kill(pid, 0); pid <= 0 || !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("process %d of %s is still there", pid, pidFile)
		}
		return nil
	})
}
