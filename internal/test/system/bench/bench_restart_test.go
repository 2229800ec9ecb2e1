package bench_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// BenchmarkKilledDaemon times each of the six from `kill -9` until the server says that its next process is ready.
func BenchmarkKilledDaemon(b *testing.B) {
	s := systest.Start(b)
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	var times []float64
	for b.Loop() {
		for _, name := range daemon.Names {
			old := s.AwaitReady(name, 0)
			times = append(times, milliseconds(func() {
				expect.NoError(b, syscall.Kill(old.PID, syscall.SIGKILL))
				systest.Eventually(b, func() error {
					if syscall.Kill(old.PID, 0) == nil {
						return fmt.Errorf("%s has not been collected", name)
					}
					return systest.DoPlainly(client, s.Request("GET /readyz", nil), http.StatusOK)
				})
				s.AwaitReady(name, old.PID)
			}))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times), "median-ms")
	b.ReportMetric(slices.Max(times), "slowest-ms")
}

// BenchmarkSteadyResources reports by how much the seven processes grow at rest, after a first round. A round has 250
// messages: 25 are turns of a CLI that is then restarted, and the rest go from a tool to the owner. Ten streams open and
// close in each.
func BenchmarkSteadyResources(b *testing.B) {
	s := systest.Start(b, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	seat := bot.Seat()
	round := func() {
		for range 5 {
			plain, detailed := s.Events(), s.DetailEvents()
			for range 45 {
				seat.Call("sendmessage", systest.Object{"target": "user", "message": "a note"})
			}
			for range 5 {
				bot.Send("hello")
				detailed.Await("item", `{"item":{"message":"echo: hello"}}`)
			}
			plain.Close()
			detailed.Close()
		}
		s.Do("POST "+bot.Path+"/restart", nil).Has(http.StatusAccepted)
		bot.AwaitSummary(`{"online":false}`)
	}
	totals := func() map[string]float64 {
		time.Sleep(comingToRest)
		sums := map[string]float64{}
		for series, value := range s.Metrics() {
			name, _, _ := strings.Cut(series, "{")
			sums[strings.TrimPrefix(name, "bellteam_")] += value
		}
		return sums
	}

	round()
	before := totals()
	for b.Loop() {
		round()
	}
	after := totals()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(250*b.N), "messages")
	b.ReportMetric(after["open_descriptors"]-before["open_descriptors"], "more-descriptors")
	b.ReportMetric(after["goroutines"]-before["goroutines"], "more-goroutines")
	b.ReportMetric((after["heap_bytes"]-before["heap_bytes"])/(1<<20), "more-heap-MiB")
	b.ReportMetric((after["memory_bytes"]-before["memory_bytes"])/(1<<20), "more-PSS-MiB")
}
