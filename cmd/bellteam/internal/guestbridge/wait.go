package guestbridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/content/untrusted"
)

const (
	defaultWait, maxWait = 20 * time.Second, 25 * time.Second
	// maxAmbient is how many events that wake nobody are handed over for one seat, the newest.
	maxAmbient = 10
)

type roomEvent struct {
	Cursor int64
	Type   string
	From   struct {
		MemberID string `json:"member_id"`
		Label    string
	}
	RefID   *string `json:"ref_id"`
	At      string
	Payload json.RawMessage
	Ambient bool
}

// flatEvent is an event as the agent gets it. encoding/json leaves no < in it to close a tag with.
type flatEvent struct {
	Trust        string          `json:"trust"`
	SessionID    string          `json:"session_id"`
	MemberID     string          `json:"member_id"`
	Cursor       int64           `json:"cursor"`
	Type         string          `json:"type"`
	FromMemberID string          `json:"from_member_id"`
	FromLabel    string          `json:"from_label"`
	RefID        *string         `json:"ref_id"`
	At           string          `json:"at"`
	Payload      json.RawMessage `json:"payload"`
}

// news is what one seat has not been handed yet.
type news struct {
	seat            seat
	waking, ambient []flatEvent
	cursor          int64
	last            bool
	err             error
}

func (n *news) add(got page) {
	for _, envelope := range got.Events {
		e, list := envelope.Data, &n.waking
		if e.Ambient {
			list = &n.ambient
		}
		*list = append(*list, flatEvent{"untrusted", n.seat.room, n.seat.member, e.Cursor, e.Type, e.From.MemberID, e.From.Label, e.RefID, e.At, e.Payload})
	}
	n.ambient, n.cursor, n.last = n.ambient[max(0, len(n.ambient)-maxAmbient):], got.Cursor, got.isLast()
}

// gather reads on in every seat until one has an event that wakes, or the time is up.
func (s *seats) gather(ctx context.Context, wait time.Duration) (all []*news) {
	deadline := time.Now().Add(wait)
	waiting, wake := context.WithCancel(ctx)
	defer wake()
	var readers sync.WaitGroup
	for at, cursor := range s.all() {
		n := &news{seat: at, cursor: cursor}
		all = append(all, n)
		readers.Go(func() {
			// What is there already is read whatever the other seats find.
			got, err := s.sync(ctx, at, cursor, 0)
			for ; err == nil; got, err = s.sync(waiting, at, n.cursor, max(0, time.Until(deadline))) {
				if n.add(got); len(n.waking) > 0 {
					wake()
					return
				} else if n.last || (!got.More && time.Now().After(deadline)) {
					return
				}
			}
			n.err = err
		})
	}
	readers.Wait()
	return all
}

// handOver gives the events of news, and moves the cursors past them. It fails only where there are none.
func (s *seats) handOver(all []*news) (events []flatEvent, err error) {
	for _, n := range all {
		inOrder := slices.Concat(n.waking, n.ambient)
		slices.SortFunc(inOrder, func(a, b flatEvent) int { return cmp.Compare(a.Cursor, b.Cursor) })
		events, err = append(events, inOrder...), cmp.Or(err, n.err)
		s.advance(n.seat, n.cursor, n.last)
	}
	if len(events) > 0 {
		return events, nil
	}
	return []flatEvent{}, err
}

func waitTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "bellman_wait", Description: "Wait for what others send in any room that you have joined or used in this session.",
		InputSchema: object{"type": "object", "properties": object{
			"wait_seconds": object{"type": "number", "minimum": 0, "maximum": maxWait.Seconds(), "default": defaultWait.Seconds()},
		}},
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}
}

func (b bridge) wait(ctx context.Context, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	asked := struct {
		Seconds float64 `json:"wait_seconds"`
	}{defaultWait.Seconds()}
	if json.Unmarshal(arguments, &asked) != nil || asked.Seconds < 0 || asked.Seconds > maxWait.Seconds() {
		return nil, errors.New("wait_seconds must be a number from 0 to 25")
	}
	all := b.seats.gather(ctx, time.Duration(asked.Seconds*float64(time.Second)))
	if len(all) == 0 {
		return nil, errors.New("this session is in no room: join one, or call bellman_sync for one that bellman_rooms lists")
	} else if ctx.Err() != nil {
		return nil, ctx.Err() // Nobody would get the events.
	}
	events, err := b.seats.handOver(all)
	if err != nil {
		return nil, err
	}
	preface := ""
	if len(events) > 0 {
		preface = untrusted.Warning + "\n\n"
	}
	return success(preface, object{"count": len(events), "events": events})
}
