package bench_test

import (
	"fmt"
	"testing"

	"bellteam/internal/test/systest"
)

// BenchmarkColdLaunch times a message to a bot whose CLI is closed, from its POST to the answer on the stream.
// A confined bot and an unconfined one take turns, so that both meet the same load.
func BenchmarkColdLaunch(b *testing.B) {
	for _, harness := range systest.Harnesses {
		b.Run(harness, func(b *testing.B) {
			s := systest.Start(b, "--permissions", "auto", "--idle-close", "300ms")
			confined, free, stream := s.CreateBot("Mio", harness), s.CreateBot("Ren", harness), s.DetailEvents()
			free.Update(systest.Object{"confined": false})
			launches := 0
			launch := func(bot *systest.Bot) float64 {
				launches++
				defer bot.AwaitSummary(`{"online":false}`)
				return milliseconds(func() {
					download(b, s.Request("POST "+bot.Path+"/messages", systest.Object{"message": fmt.Sprint("launch ", launches)}))
					stream.Await("item", `{"item":{"direction":"incoming", "message":"echo: launch %d"}}`, launches)
				})
			}
			// A first launch also sets up the bot's HOME.
			launch(confined)
			launch(free)

			var inside, outside []float64
			for b.Loop() {
				inside, outside = append(inside, launch(confined)), append(outside, launch(free))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(inside), "confined-ms")
			b.ReportMetric(median(outside), "unconfined-ms")
			b.ReportMetric(median(inside)/median(outside), "times-unconfined")
		})
	}
}
