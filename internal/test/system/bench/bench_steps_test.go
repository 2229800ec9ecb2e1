package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/systest"
)

// BenchmarkSteps times sends to one bot while another runs commands that each print 48 KB, against sends while it rests.
// It then times the list of that turn's steps.
func BenchmarkSteps(b *testing.B) {
	for _, steps := range []int{20, 200} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			s := systest.Start(b, "--permissions", "auto")
			worker, other := s.CreateBot("Mio", "codex"), s.CreateBot("Ren", "codex")
			worker.Ask("warm up")
			other.Send("[[hold throughout]]")
			s.AwaitRequest("throughout")
			send := func() float64 {
				time.Sleep(50 * time.Millisecond) // So that the sends are not themselves the load.
				return milliseconds(func() { download(b, s.Request("POST "+other.Path+"/messages", systest.Object{"message": "more"})) })
			}
			var resting, working, lists []float64
			for range 40 {
				resting = append(resting, send())
			}
			took := milliseconds(func() {
				worker.Send(strings.Repeat("[[sh seq 10000]]", steps) + "[[say Done.]]")
				for s.Get(worker.Path+"/work?steps=none").Fits(`{"turns":[{"endedAt":"<time>"}]}`) != nil {
					working = append(working, send())
				}
			})
			for b.Loop() {
				lists = append(lists, milliseconds(func() { download(b, s.Request("GET "+worker.Path+"/work?steps=brief", nil)) }))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(resting), "send-resting-ms")
			b.ReportMetric(median(working), "send-working-ms")
			b.ReportMetric(took/float64(steps), "ms/step")
			b.ReportMetric(median(lists), "list-ms")
		})
	}
}
