package bench_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"bellteam/internal/test/systest"
)

// BenchmarkIdle adds up the supervisor and the six daemons, with 20 stopped bots: as they become ready, at rest, and at
// rest again after a bot has answered one message per iteration and its CLI has ended.
func BenchmarkIdle(b *testing.B) {
	s := systest.New(b)
	s.Binary = coldCopy(b, s.Binary)
	s.Start()
	bot := createBots(s, 20)[0]
	time.Sleep(comingToRest)
	s.Stop()
	s.Start()
	pids := serverPIDs(s)
	ready := memoryOf(b, pids, "Pss")

	const idling = 30 * time.Second
	time.Sleep(comingToRest)
	var spent time.Duration
	for _, pid := range pids {
		spent -= processorTime(b, pid)
	}
	time.Sleep(idling)
	for _, pid := range pids {
		spent += processorTime(b, pid)
	}
	idle, private := memoryOf(b, pids, "Pss"), memoryOf(b, pids, "Pss_Anon")

	s.Get("/")
	s.DetailEvents()
	for b.Loop() {
		bot.Ask("hello")
	}
	bot.KillCLI()
	bot.AwaitSummary(`{"online":false}`)
	time.Sleep(comingToRest)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ready, "ready-MiB")
	b.ReportMetric(idle, "idle-MiB")
	b.ReportMetric(private, "idle-private-MiB")
	b.ReportMetric(100*spent.Seconds()/idling.Seconds(), "idle-%-of-core")
	b.ReportMetric(memoryOf(b, pids, "Pss"), "used-MiB")
	b.ReportMetric(memoryOf(b, pids, "Pss_Anon"), "used-private-MiB")
}

func serverPIDs(s *systest.Server) []int {
	pids := []int{s.PID()}
	for _, daemon := range s.Status().Daemons {
		pids = append(pids, daemon.PID)
	}
	return pids
}

// memoryOf adds up one line of the processes' smaps_rollup.
func memoryOf(b *testing.B, pids []int, name string) (mebibytes float64) {
	for _, pid := range pids {
		rollup, readErr := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		_, line, _ := strings.Cut(string(rollup), "\n"+name+":")
		var kibibytes float64
		if _, err := fmt.Sscan(line, &kibibytes); err != nil {
			b.Error(errors.Join(readErr, err))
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
