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

// presenceEvery is well within the ten minutes after which a silent member's place may be given to somebody else.
const presenceEvery = 4 * time.Minute

// memberArgs are the arguments by which a tool names a membership, which is the agent's place in one room.
type memberArgs struct {
	SessionID string `json:"session_id"`
	RoomID    string `json:"room_id"`
	MemberID  string `json:"member_id"`
}

type membership struct{ roomID, memberID string }

func (a memberArgs) membership() membership {
	return membership{cmp.Or(a.SessionID, a.RoomID), a.MemberID}
}

// memberships remembers how far the agent has read in each of its rooms. It queues nothing: the room's log
// is the queue, and a cursor moves only when events are handed over.
type memberships struct {
	remote *remote

	mu      sync.Mutex
	cursors map[membership]int64
}

// A page is the part of a tool's result that the bridge reads.
type page struct {
	memberArgs
	Cursor int64
	Events []struct{ Data roomEvent }
	More   bool
	Status string `json:"session_status"`

	Removed, Left bool
}

// isLast reports whether nothing more will come for the membership.
func (p page) isLast() bool { return !p.More && (p.Removed || p.Left || p.Status == "closed") }

// track updates the cursors from a tool call that the agent has made by itself.
func (m *memberships) track(tool string, arguments json.RawMessage, result *mcp.CallToolResult) {
	var asked struct {
		memberArgs
		Since int64 `json:"since_cursor"`
	}
	var got page
	if json.Unmarshal(arguments, &asked) != nil || decode(result, &got) != nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	cursor, known := m.cursors[asked.membership()]
	switch {
	case tool == "bellman_start", tool == "bellman_confirm":
		m.cursors[got.membership()] = got.Cursor
	case tool == "bellman_leave":
		delete(m.cursors, asked.membership())
	case tool == "bellman_send" && !known:
		m.cursors[asked.membership()] = got.Cursor
	// A sync from a later cursor has skipped events. The agent must still get them, so the cursor stays.
	case tool == "bellman_sync" && (!known || asked.Since <= cursor):
		m.cursors[asked.membership()] = max(cursor, got.Cursor)
	}
}

func (m *memberships) all() map[membership]int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.cursors)
}

// advance records that a membership's events up to a cursor were handed over.
func (m *memberships) advance(member membership, cursor int64, last bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if known, ok := m.cursors[member]; last {
		delete(m.cursors, member)
	} else if ok {
		m.cursors[member] = max(known, cursor)
	}
}

func (m *memberships) sync(ctx context.Context, member membership, since int64, wait time.Duration) (got page, err error) {
	result, err := m.remote.callTool(ctx, "bellman_sync", object{
		"session_id": member.roomID, "member_id": member.memberID, "since_cursor": since, "wait_seconds": min(wait, maxWait).Seconds(),
	})
	if err != nil {
		return got, err
	}
	err = decode(result, &got)
	if err != nil && (strings.Contains(err.Error(), "session not found") || strings.Contains(err.Error(), "not yours")) {
		return page{Cursor: since, Removed: true}, nil
	}
	return got, err
}

// keepPresence keeps the memberships from going stale while the agent is at other work, until ctx ends.
func (m *memberships) keepPresence(ctx context.Context) {
	for wait.For(ctx, presenceEvery) {
		for member, cursor := range m.all() {
			_, _ = m.sync(ctx, member, cursor, 0) // The agent's own next call reports a failure.
		}
	}
}
