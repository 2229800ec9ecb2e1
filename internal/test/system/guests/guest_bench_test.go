package guests_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/systest"
)

// BenchmarkWakeGuests measures the time from the start of one send until the last of 1,000 guests, each
// with its own key and a waiting bellman_sync, has read it. The clients share the machine with the server.
func BenchmarkWakeGuests(b *testing.B) {
	const guests, rounds = 1000, 9
	s := systest.Start(b)
	lead := s.CreateGuest("lead").Start(systest.Citing("swarm"))
	seats := make([]*systest.Handle, guests)
	for i := range seats {
		seats[i] = s.CreateGuest(fmt.Sprint("guest ", i)).Join(lead.Joined.Text("join_code"))
	}
	metrics, goroutines := "GET "+strings.TrimSuffix(s.MCPURL(), "mcp")+"metrics", regexp.MustCompile(`goroutines\{daemon="roomd"\} (\d+)`)
	var slowest []time.Duration
	for round := range rounds {
		arrivals := make(chan time.Time, guests)
		for _, seat := range seats {
			go func() {
				outcome := seat.Try("bellman_sync", seat.With(args{"since_cursor": guests + round, "wait_seconds": 25}))
				if !strings.Contains(outcome.Said, "good morning") {
					b.Errorf("a guest got %s", outcome.Said)
				}
				arrivals <- time.Now()
			}()
		}
		systest.Eventually(b, func() error {
			if count, _ := strconv.Atoi(goroutines.FindStringSubmatch(readPlain(b, s, metrics))[1]); count < guests {
				return fmt.Errorf("only about %d calls wait", count)
			}
			return nil
		})
		time.Sleep(time.Second) // The last to arrive are still taking their first look.
		began, last := time.Now(), time.Duration(0)
		lead.Say("good morning")
		for range guests {
			last = max(last, (<-arrivals).Sub(began))
		}
		slowest = append(slowest, last)
	}
	slices.Sort(slowest)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slowest[rounds/2].Seconds()*1000, "median-ms")
	b.ReportMetric(slowest[rounds-1].Seconds()*1000, "worst-ms")
}

func readPlain(b *testing.B, s *systest.Server, line string) string {
	b.Helper()
	response, err := http.DefaultClient.Do(s.Request(line, nil))
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // A short one fails the match.
	return string(body)
}
