package bench_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/test/systest"
)

// BenchmarkRecall times recall_memory among 100,000 memories of one bot, half English and half Japanese. Their words
// follow Zipf's law, so that the commonest is in most of them.
func BenchmarkRecall(b *testing.B) {
	bot := systest.Start(b).CreateBot("Mio", "claude")
	dir, seat := filepath.Join(bot.Dir, "memory", "entries"), bot.Seat()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		b.Fatal(err)
	}
	english := func(rank uint64) string { return fmt.Sprintf("w%04x ", rank) }
	japanese := func(rank uint64) string { return string([]rune{'一' + rune(rank%2000), '亜' + rune(rank/7)}) }
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 20000)
	for i := range 100_000 {
		var content strings.Builder
		for range 12 {
			content.WriteString([]func(uint64) string{english, japanese}[i%2](ranks.Uint64()))
		}
		systest.WriteFile(b, filepath.Join(dir, fmt.Sprint(i, ".md")), fmt.Sprintf("---\nimportance: %d\n---\n%s\n", 1+i/2%10, &content))
	}
	recall := func(query string) float64 {
		return milliseconds(func() {
			if len(seat.Call("recall_memory", systest.Object{"query": query}).List("items")) == 0 {
				b.Fatalf("%q recalls nothing", query)
			}
		})
	}
	// The first call builds the index, which may outlast the kit's patience.
	rebuild := milliseconds(func() {
		if _, err := seat.Session.CallTool(b.Context(), &mcp.CallToolParams{Name: "recall_memory", Arguments: systest.Object{"query": "first"}}); err != nil {
			b.Fatal(err)
		}
	})
	queries := []string{english(0), english(50), english(2000), english(3) + english(20), japanese(0), japanese(50), japanese(2000), "丁"}
	times := make([][]float64, len(queries))
	for b.Loop() {
		for i, query := range queries {
			times[i] = append(times[i], recall(query))
		}
	}
	slowest := 0.0
	for i, ofQuery := range times {
		b.Logf("%s: median %.1f ms, fastest %.1f ms", queries[i], median(ofQuery), slices.Min(ofQuery))
		slowest = max(slowest, median(ofQuery))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(slices.Concat(times...)), "median-ms")
	b.ReportMetric(slowest, "slowest-query-ms")
	b.ReportMetric(rebuild/1000, "rebuild-s")
}
