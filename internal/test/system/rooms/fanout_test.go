package rooms_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/systest"
)

// BenchmarkFanOut measures the time from sending an edit until each of 2,000 streams has its event.
// The clients share the machine with the server.
func BenchmarkFanOut(b *testing.B) {
	const streams, edits = 2000, 50
	s := systest.Start(b)
	arrivals := make(chan time.Time, streams)
	for range streams {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = conn.Close() })
		fmt.Fprintf(conn, "GET /api/events?detail=1 HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", s.Token)
		go func() {
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				if line := lines.Bytes(); string(line) == "event: ready" || bytes.Contains(line, []byte(`"kind":"owner"`)) {
					arrivals <- time.Now()
				}
			}
		}()
	}
	await := func(since time.Time) (delays []time.Duration) {
		for overdue := systest.Context(b).Done(); len(delays) < streams; {
			select {
			case at := <-arrivals:
				delays = append(delays, at.Sub(since))
			case <-overdue:
				b.Fatalf("only %d streams got the event", len(delays))
			}
		}
		return delays
	}
	await(time.Now())

	s.Get("/api/owner") // The kit's first request also fetches the OpenAPI document.
	var delays []time.Duration
	for edit := range edits {
		began := time.Now()
		s.Do("PATCH /api/owner", systest.Object{"name": fmt.Sprint("Owner ", edit)})
		delays = append(delays, await(began)...)
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(delays[len(delays)*99/100].Seconds()*1000, "p99-ms")
}
