package systest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"bellteam/internal/test/expect"
)

// An Event is one frame of a stream. Its JSON is the frame's data.
type Event struct {
	JSON
	ID, Name string
}

// A Stream is an open GET /api/events. It is closed when the test ends.
type Stream struct {
	Header http.Header
	Seen   []Event // all that Next and Await have passed
	Close  func()

	tb     testing.TB
	events chan Event
}

// Events opens the plain stream, and waits until the server says that it is ready.
func (s *Server) Events() *Stream {
	s.tb.Helper()
	stream := s.OpenStream("/api/events")
	stream.Await("ready", `{}`)
	return stream
}

// DetailEvents opens the stream that carries items and live text, and waits until the server says that it is ready.
func (s *Server) DetailEvents(headers ...string) *Stream {
	s.tb.Helper()
	stream := s.OpenStream("/api/events?detail=1", headers...)
	stream.Await("ready", `{}`)
	return stream
}

// OpenStream opens a stream and reads nothing yet.
func (s *Server) OpenStream(path string, headers ...string) *Stream {
	s.tb.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	s.tb.Cleanup(cancel)
	overdue := time.AfterFunc(patience, cancel)
	// A gateway that is stopping redirects to the next, and an EventSource follows.
	following := http.Client{Transport: client.Transport}
	response, err := following.Do(s.Request("GET "+path, nil, headers...).WithContext(ctx)) //nolint:bodyclose // read closes it
	overdue.Stop()
	expect.NoError(s.tb, err)
	if response.StatusCode != http.StatusOK {
		s.tb.Fatalf("GET %s answered %s", path, response.Status)
	}
	expect.NoError(s.tb, s.document().check(response, nil))
	// The buffer lets a test look away for a while without being dropped as a slow reader.
	stream := &Stream{Header: response.Header, Close: cancel, tb: s.tb, events: make(chan Event, 1<<14)}
	go stream.read(ctx, response)
	return stream
}

func (s *Stream) read(ctx context.Context, response *http.Response) {
	defer response.Body.Close()
	defer close(s.events)
	lines := bufio.NewReader(response.Body)
	var event Event
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); field {
		case "id":
			event.ID = value
		case "event":
			event.Name = value
		case "data":
			event.Raw = append(event.Raw, value...)
		}
		if line != "\n" {
			continue
		}
		if event.Raw != nil {
			event.tb, event.source = s.tb, "event "+event.Name
			select {
			case s.events <- event:
			case <-ctx.Done():
				return
			}
		}
		event = Event{}
	}
}

// Await passes events up to the next one with that name and shape (see JSON.Is), and returns it.
func (s *Stream) Await(name, shape string, args ...any) Event {
	s.tb.Helper()
	ctx := Context(s.tb)
	for {
		event, ok := s.next(ctx)
		if !ok {
			s.tb.Fatalf("the stream brought no %s like %s %v; it brought:\n%s", name, shape, args, s.history())
		}
		if event.Name == name && event.Fits(shape, args...) == nil {
			return event
		}
	}
}

// Next returns the next event, or false when the stream has ended.
func (s *Stream) Next() (Event, bool) {
	s.tb.Helper()
	ctx := Context(s.tb)
	event, ok := s.next(ctx)
	if ctx.Err() != nil {
		s.tb.Fatalf("the stream neither went on nor ended; it brought:\n%s", s.history())
	}
	return event, ok
}

func (s *Stream) next(ctx context.Context) (Event, bool) {
	s.tb.Helper()
	select {
	case event, ok := <-s.events:
		if ok {
			// The Apple apps decode every frame as an object, whatever its name.
			if event.Raw[0] != '{' || !json.Valid(event.Raw) {
				s.tb.Errorf("the data of event %s is not a JSON object: %s", event.Name, event.Raw)
			}
			s.Seen = append(s.Seen, event)
		}
		return event, ok
	case <-ctx.Done():
		return Event{}, false
	}
}

func (s *Stream) history() string {
	var text strings.Builder
	for _, event := range s.Seen {
		fmt.Fprintf(&text, "%s %s %.400s\n", event.ID, event.Name, event.Raw)
	}
	return text.String()
}
