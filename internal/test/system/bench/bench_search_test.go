package bench_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

var searchMessages = flag.Int("search.messages", 1_000_000, "how many messages BenchmarkSearch stores")

const vocabulary = 50_000

// englishWord has 3 to 10 letters. The commonest words have 3, 4, 5 and then 6.
func englishWord(rank uint64) string {
	length := 3 + rank%8
	if rank < 16 {
		length = 3 + rank/4
	}
	letters := make([]byte, length)
	for i, random := 0, rand.New(rand.NewPCG(rank, 1)); i < len(letters); i++ {
		letters[i] = "etaoinshrdlucmfwypvb"[random.IntN(20)]
	}
	return string(letters)
}

// japaneseWord is two kanji and a kana.
func japaneseWord(rank uint64) string {
	return string([]rune{'一' + rune(rank%2000), '亜' + rune(rank/17), 'あ' + rune(rank%80)})
}

// corpus gives messages of 12 words, by turns English and Japanese, a minute apart. The words follow Zipf's law, so
// that the commonest is in most messages of its language.
func corpus(count int, conversations []string) iter.Seq[systest.OldMessage] {
	var words [2][vocabulary]string
	for rank := range uint64(vocabulary) {
		words[0][rank], words[1][rank] = englishWord(rank)+" ", japaneseWord(rank)
	}
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, uint64(count))), 1.1, 1, vocabulary-1)
	start := time.Now().Add(-time.Duration(count) * time.Minute)
	return func(yield func(systest.OldMessage) bool) {
		for i := range count {
			var text strings.Builder
			for range 12 {
				text.WriteString(words[i%2][ranks.Uint64()])
			}
			if !yield(systest.OldMessage{In: conversations[i/2%len(conversations)], At: start.Add(time.Duration(i) * time.Minute), Text: text.String()}) {
				return
			}
		}
	}
}

// BenchmarkSearch times GET /api/search among 1,000,000 messages that the server finds in its databases as it starts:
// nine tenths in ten chats, and the rest in a room.
func BenchmarkSearch(b *testing.B) {
	s := systest.Start(b)
	var bots []*systest.Bot
	for i := range 10 {
		bots = append(bots, s.CreateBot(fmt.Sprint("Bot ", i), "claude"))
	}
	room := s.CreateRoom("Everyone", bots)
	s.Stop()
	s.StoreChats(corpus(*searchMessages/10*9, systest.IDs(bots...)))
	s.StorePosts(corpus(*searchMessages/10, []string{room.ID}))

	ready := milliseconds(func() { s.Start() })
	rebuild := milliseconds(func() {
		for s.Get("/api/search?q=first").Fits(`{"indexing":true}`) == nil {
			time.Sleep(time.Second)
		}
	})

	en, ja := englishWord, japaneseWord
	queries := []string{
		en(0), en(4), en(8), en(12), en(301), en(20_005), en(8)[:3], en(0) + " " + en(20_005), en(8) + " " + en(12),
		ja(0), ja(300), ja(20_000), ja(0) + ja(1), ja(0) + " " + ja(20_000), "一", "一亜",
	}
	times := make([][]float64, len(queries))
	for b.Loop() {
		for i, query := range queries {
			request := s.Request("GET /api/search?q="+url.QueryEscape(query), nil)
			times[i] = append(times[i], milliseconds(func() { fetchHits(b, request) }))
		}
	}
	slowest := 0.0
	for i, ofQuery := range times {
		fmt.Printf("%-20s median %5.1f ms, fastest %5.1f ms\n", queries[i], median(ofQuery), slices.Min(ofQuery))
		slowest = max(slowest, median(ofQuery))
	}
	index, err := os.Stat(filepath.Join(s.Root, "state", "search-index", "bots.db"))
	expect.NoError(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(slices.Concat(times...)), "median-ms")
	b.ReportMetric(slowest, "slowest-query-ms")
	b.ReportMetric(ready, "ready-ms")
	b.ReportMetric(rebuild/1000, "rebuild-s")
	b.ReportMetric(float64(index.Size()>>20), "chats-index-MiB")
}

// fetchHits leaves out the kit's check against the OpenAPI document, which would be timed too.
func fetchHits(b *testing.B, request *http.Request) {
	response, err := http.DefaultTransport.RoundTrip(request)
	expect.NoError(b, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !bytes.Contains(body, []byte(`"excerpt"`)) {
		b.Fatalf("%s finds nothing: %s", request.URL, body)
	}
}
