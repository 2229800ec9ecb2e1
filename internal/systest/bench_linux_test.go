package systest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bellteam/internal/systest"
)

// BenchmarkIdleMemory adds up the PSS of the supervisor and the six daemons: once they are ready, and again after a
// bot has answered one message per iteration and its CLI has ended.
func BenchmarkIdleMemory(b *testing.B) {
	s := systest.New(b)
	s.Binary = coldCopy(b, s.Binary)
	s.Start()
	fresh := serverPSS(b, s)

	s.Get("/")
	s.DetailEvents()
	bot := s.CreateBot("Mio", "claude")
	for b.Loop() {
		bot.Ask("hello")
	}
	bot.KillCLI()
	bot.AwaitSummary(`{"online":false}`)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(fresh, "fresh-MiB")
	b.ReportMetric(serverPSS(b, s), "used-MiB")
}

func serverPSS(b *testing.B, s *systest.Server) (mebibytes float64) {
	pids := []int{s.PID()}
	for _, daemon := range s.Status().Daemons {
		pids = append(pids, daemon.PID)
	}
	for _, pid := range pids {
		_, line, _ := strings.Cut(systest.ReadFile(b, fmt.Sprintf("/proc/%d/smaps_rollup", pid)), "\nPss:")
		var kibibytes float64
		if _, err := fmt.Sscan(line, &kibibytes); err != nil {
			b.Fatal(err)
		}
		mebibytes += kibibytes / 1024
	}
	return mebibytes
}

// coldCopy returns a copy of the binary that no other server shares, since PSS divides a page among all who map it.
// The copy is not in the page cache, as after a boot: a file that has just been written can be mapped whole.
func coldCopy(b *testing.B, binary string) string {
	file, err := os.OpenFile(filepath.Join(b.TempDir(), "bellteam"), os.O_WRONLY|os.O_CREATE, 0o700)
	if err != nil {
		b.Fatal(err)
	}
	_, err = file.WriteString(systest.ReadFile(b, binary))
	if err := errors.Join(err, file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close()); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}
