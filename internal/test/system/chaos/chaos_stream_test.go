package chaos_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net/http"
	"strings"
	"sync"

	"bellteam/internal/test/systest"
)

const (
	chaosStreams = 50
	// lastWords end the run: a stream that has brought them has brought everything.
	lastWords = "the last words"
)

// A witness reads one stream, and never reconnects.
type witness struct {
	mu      sync.Mutex
	events  int
	answers map[string]int // how often each answer came, by its id
	items   uint64         // a digest of all items, in any order
	ended   bool           // it has seen lastWords
	broken  error
}

// openStreams holds streams of both forms open, and checks that none drops, misses or repeats anything.
func openStreams(c *chaos) func() {
	var plain, detailed []*witness
	for i := range chaosStreams {
		if i%5 == 0 {
			plain = append(plain, watch(c, "/api/events"))
		} else {
			detailed = append(detailed, watch(c, "/api/events?detail=1"))
		}
	}

	return func() {
		eventsBefore := map[*witness]int{}
		for _, w := range plain {
			w.mu.Lock()
			eventsBefore[w] = w.events
			w.mu.Unlock()
		}
		c.s.CreateBot("Last", "claude").Seat().Call("sendmessage", systest.Object{"target": "user", "message": lastWords})
		for _, w := range plain {
			w.await(c, func() bool { return w.events > eventsBefore[w] })
		}
		answers := savedAnswers(c)
		for i, w := range detailed {
			w.await(c, func() bool { return w.ended })
			for _, id := range answers {
				if w.answers[id] != 1 {
					c.t.Fatalf("stream %d brought the answer %s %d times", i, id, w.answers[id])
				}
			}
			if w.items != detailed[0].items {
				c.t.Fatalf("stream %d brought other items than stream 0", i)
			}
		}
		c.t.Logf("%d streams stayed open; each detailed one brought all %d answers once", chaosStreams, len(answers))
	}
}

func savedAnswers(c *chaos) (ids []string) {
	for _, bot := range c.s.Get("/api/bots").List("bots") {
		var export struct{ Messages []chaosItem }
		c.s.Get("/api/bots/" + bot.Text("id") + "/export").Decode(&export)
		for _, item := range export.Messages {
			if len(item.Answers) > 0 {
				ids = append(ids, item.ID)
			}
		}
	}
	return ids
}

func watch(c *chaos, path string) *witness {
	request, _ := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.s.URL+path, http.NoBody)
	request.Header.Set("Authorization", "Bearer "+c.s.Token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	w := &witness{answers: map[string]int{}}
	go func() {
		defer response.Body.Close()
		err := w.read(response.Body)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.broken = err
	}()
	w.await(c, func() bool { return w.events > 0 })
	return w
}

func (w *witness) await(c *chaos, condition func() bool) {
	var broken error
	systest.Eventually(c.t, func() error {
		w.mu.Lock()
		defer w.mu.Unlock()
		if broken = w.broken; broken == nil && !condition() {
			return fmt.Errorf("a stream has gone quiet after %d events", w.events)
		}
		return nil
	})
	if broken != nil {
		c.t.Fatalf("a stream dropped: %v", broken)
	}
}

func (w *witness) read(body io.Reader) error {
	var name string
	for lines := bufio.NewReader(body); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return err
		}
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); field {
		case "event":
			name = value
		case "data":
			if err := w.see(name, value); err != nil {
				return err
			}
		case "id", "":
		default:
			return fmt.Errorf("a torn line: %q", line)
		}
	}
}

func (w *witness) see(name, data string) error {
	var event struct{ Item chaosItem }
	if err := json.Unmarshal([]byte(data), &event); err != nil {
		return fmt.Errorf("a torn event %q: %w", data, err)
	}
	if name == "resync" {
		return errors.New("it was told to resync")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events++
	if name == "item" && !w.ended {
		digest := fnv.New64a()
		digest.Write([]byte(data))
		w.items += digest.Sum64()
		w.answers[event.Item.ID]++
		w.ended = event.Item.Message == lastWords
	}
	return nil
}
