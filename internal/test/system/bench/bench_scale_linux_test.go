package bench_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// A team has 20 bots, of which the first has a long chat.
type team struct {
	*systest.Server
	chat string
	// pages has the addresses of the chat's newest page, and of one near its start.
	pages [2]string
}

func startTeam(b *testing.B, messages int) team {
	t := team{Server: systest.Start(b)}
	bots := createBots(t.Server, 20)
	t.Stop()
	t.StoreChats(corpus(messages, systest.IDs(bots[0])))
	t.Start()
	for t.Get("/api/search?q=first").Fits(`{"indexing":true}`) == nil {
		time.Sleep(time.Second)
	}
	t.chat = bots[0].Path
	var newest int // StoreChats numbers the ids.
	_, err := fmt.Sscanf(t.Get(t.chat + "/messages?limit=1").List("items")[0].Text("id"), "old-%d", &newest)
	expect.NoError(b, err)
	early := fmt.Sprint("old-", newest-messages+100)
	t.pages = [2]string{t.chat + "/messages?limit=20", t.chat + "/messages?limit=20&before=" + early}
	return t
}

func createBots(s *systest.Server, count int) (bots []*systest.Bot) {
	for i := range count {
		bots = append(bots, s.CreateBot(fmt.Sprint("Bot ", i), "claude"))
	}
	return bots
}

// BenchmarkLongHistory compares a server that stores 1,000,000 messages in one chat with one that stores 1,000. They
// take turns, so that both meet the same load.
func BenchmarkLongHistory(b *testing.B) {
	short, long := startTeam(b, 1000), startTeam(b, 1_000_000)
	compare := func(name string, measure func(team) float64) {
		b.Run(name, func(b *testing.B) {
			var ofShort, ofLong []float64
			for b.Loop() {
				ofShort, ofLong = append(ofShort, measure(short)), append(ofLong, measure(long))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ofShort), "short-ms")
			b.ReportMetric(median(ofLong), "long-ms")
			b.ReportMetric(median(ofLong)/median(ofShort), "times-short")
		})
	}
	timeGet := func(t team, path string) float64 {
		return milliseconds(func() { download(b, t.Request("GET "+path, nil)) })
	}
	compare("ready", func(t team) float64 {
		t.Stop()
		return milliseconds(t.Start)
	})
	compare("bots", func(t team) float64 { return timeGet(t, "/api/bots") })
	compare("newest-page", func(t team) float64 { return timeGet(t, t.pages[0]) })
	compare("early-page", func(t team) float64 { return timeGet(t, t.pages[1]) })
	b.Run("export", func(b *testing.B) {
		reportPeak(b, long.Server, func() {
			b.ReportMetric(float64(download(b, long.Request("GET "+long.chat+"/export", nil))>>20), "sent-MiB")
		})
	})
}

// BenchmarkLargestSend sends a body of just under 96 MiB: as images in JSON, and as files in a form.
func BenchmarkLargestSend(b *testing.B) {
	const body = 96<<20 - 4096
	png := systest.PNG(1)
	png.Data = append(png.Data, make([]byte, body/4-len(png.Data))...) // Three of these, in Base64, fill the body.
	s := systest.Start(b, "--permissions", "auto")
	bot := s.CreateBot("Mio", "codex")
	bot.Ask("hello")
	b.Run("images", func(b *testing.B) {
		reportPeak(b, s, func() {
			bot.Post(systest.Object{"message": "images", "images": slices.Repeat([]systest.Picture{png}, 3)}).Has(http.StatusOK)
			bot.AwaitIdle()
		})
	})
	b.Run("files", func(b *testing.B) {
		reportPeak(b, s, func() {
			file := systest.FormPart{Field: "files", Name: "large.bin", Mime: "", Content: strings.Repeat("x", body/4)}
			s.Do("POST "+bot.Path+"/messages", systest.Form(`{}`, file, file, file, file), systest.FormHeader).Has(http.StatusOK)
			bot.AwaitIdle()
		})
	})
}

// reportPeak does some work once, and reports how far the seven processes' PSS is above idle at its peak, and at rest
// afterwards.
func reportPeak(b *testing.B, s *systest.Server, work func()) {
	pids := serverPIDs(s)
	time.Sleep(comingToRest)
	idle, private, peak := memoryOf(b, pids, "Pss"), memoryOf(b, pids, "Pss_Anon"), make(chan float64)
	go func() {
		for most := 0.0; ; {
			select {
			case peak <- most:
				return
			case <-time.After(20 * time.Millisecond):
				most = max(most, memoryOf(b, pids, "Pss"))
			}
		}
	}()
	took := milliseconds(work)
	most := <-peak
	time.Sleep(comingToRest)
	for b.Loop() { // This only keeps the benchmark from being run again.
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took/1000, "s")
	b.ReportMetric(idle, "idle-MiB")
	b.ReportMetric(most-idle, "peak-over-MiB")
	b.ReportMetric(memoryOf(b, pids, "Pss")-idle, "after-over-MiB")
	b.ReportMetric(memoryOf(b, pids, "Pss_Anon")-private, "after-over-private-MiB")
}
