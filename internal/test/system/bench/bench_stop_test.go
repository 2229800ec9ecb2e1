package bench_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"bellteam/internal/test/systest"
)

// BenchmarkStop times from the request to stop a bot until its `sleep 600` has ended.
func BenchmarkStop(b *testing.B) {
	for _, harness := range systest.Harnesses {
		b.Run(harness, func(b *testing.B) {
			s := systest.Start(b, "--permissions", "auto")
			bot := s.CreateBot("Mio", harness)
			var times []float64
			for b.Loop() {
				gate := systest.NewGate(b)
				gate.Open()
				bot.Send("[[sh echo $$ > pid; " + gate.Command + "; exec sleep 600]]")
				gate.Await()
				times = append(times, milliseconds(func() {
					s.Do("POST "+bot.Path+"/stop", nil).Has(http.StatusOK)
					systest.AwaitEnd(b, filepath.Join(bot.Dir, "pid"))
				}))
				bot.AwaitIdle()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times), "median-ms")
			b.ReportMetric(slices.Max(times), "slowest-ms")
		})
	}
}
