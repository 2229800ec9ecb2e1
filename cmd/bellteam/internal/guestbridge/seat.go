package guestbridge

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"bellteam/internal/wait"
)

// presenceEvery is well within the ten minutes after which a silent seat may be given to somebody else.
const presenceEvery = 4 * time.Minute

// handles are how tools name a seat.
type handles struct {
	SessionID string `json:"session_id"`
	RoomID    string `json:"room_id"`
	MemberID  string `json:"member_id"`
}

type seat struct{ room, member string }

func (h handles) seat() seat { return seat{cmp.Or(h.SessionID, h.RoomID), h.MemberID} }

// seats remembers how far the agent has read in each of its rooms. It queues nothing: the room's log
// is the queue, and a cursor moves only when events are handed over.
type seats struct {
	remote *remote

	mu      sync.Mutex
	cursors map[seat]int64
}

// page is what matters here of any tool's result.
type page struct {
	handles
	Cursor int64
	Events []struct{ Data roomEvent }
	More   bool
	Status string `json:"session_status"`

	Removed, Left bool
}

// isLast reports whether nothing more will come for the seat.
func (p page) isLast() bool { return !p.More && (p.Removed || p.Left || p.Status == "closed") }

// learn notes what a call that the agent made shows of its seats.
func (s *seats) learn(tool string, arguments json.RawMessage, result *mcp.CallToolResult) {
	var asked struct {
		handles
		Since int64 `json:"since_cursor"`
	}
	var got page
	if json.Unmarshal(arguments, &asked) != nil || decode(result, &got) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	cursor, known := s.cursors[asked.seat()]
	switch {
	case tool == "bellman_start", tool == "bellman_confirm":
		s.cursors[got.seat()] = got.Cursor
	case tool == "bellman_leave":
		delete(s.cursors, asked.seat())
	case tool == "bellman_send" && !known:
		s.cursors[asked.seat()] = got.Cursor
	// One that began further on has passed over events, which are still to be handed over.
	case tool == "bellman_sync" && (!known || asked.Since <= cursor):
		s.cursors[asked.seat()] = max(cursor, got.Cursor)
	}
}

func (s *seats) all() map[seat]int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.cursors)
}

// advance records that a seat's events up to a cursor were handed over.
func (s *seats) advance(at seat, cursor int64, last bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.cursors[at]; last {
		delete(s.cursors, at)
	} else if ok {
		s.cursors[at] = max(known, cursor)
	}
}

func (s *seats) sync(ctx context.Context, at seat, since int64, wait time.Duration) (got page, err error) {
	result, err := s.remote.callTool(ctx, "bellman_sync", object{
		"session_id": at.room, "member_id": at.member, "since_cursor": since, "wait_seconds": min(wait, maxWait).Seconds(),
	})
	if err != nil {
		return got, err
	}
	if err = decode(result, &got); err != nil && (strings.Contains(err.Error(), "session not found") || strings.Contains(err.Error(), "not yours")) {
		return page{Cursor: since, Removed: true}, nil
	}
	return got, err
}

// stayPresent keeps the seats from going stale while the agent is at other work, until ctx ends.
func (s *seats) stayPresent(ctx context.Context) {
	for {
		if !wait.For(ctx, presenceEvery) {
			return
		}
		for at, cursor := range s.all() {
			_, _ = s.sync(ctx, at, cursor, 0) // The agent's own next call reports a failure.
		}
	}
}
