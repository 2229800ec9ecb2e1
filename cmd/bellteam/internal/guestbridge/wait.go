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
	// An ambient event is one that does not end a wait. The agent gets only the newest maxAmbient of each room.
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

// An agentEvent is an event as the agent gets it. encoding/json escapes <, so its text cannot close a tag.
type agentEvent struct {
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

// unread holds the events of one membership that the agent has not got yet.
type unread struct {
	membership      membership
	waking, ambient []agentEvent
	cursor          int64
	last            bool
	err             error
}

func (n *unread) add(got page) {
	for _, envelope := range got.Events {
		e, list := envelope.Data, &n.waking
		if e.Ambient {
			list = &n.ambient
		}
		*list = append(*list, agentEvent{
			Trust:        "untrusted",
			SessionID:    n.membership.roomID,
			MemberID:     n.membership.memberID,
			Cursor:       e.Cursor,
			Type:         e.Type,
			FromMemberID: e.From.MemberID,
			FromLabel:    e.From.Label,
			RefID:        e.RefID,
			At:           e.At,
			Payload:      e.Payload,
		})
	}
	n.ambient = n.ambient[max(0, len(n.ambient)-maxAmbient):]
	n.cursor, n.last = got.Cursor, got.isLast()
}

// readUnread waits in every room until one has an event that is not ambient, or the time is up.
func (m *memberships) readUnread(ctx context.Context, wait time.Duration) (all []*unread) {
	deadline := time.Now().Add(wait)
	waiting, wake := context.WithCancel(ctx)
	defer wake()
	var readers sync.WaitGroup
	for member, cursor := range m.all() {
		n := &unread{membership: member, cursor: cursor}
		all = append(all, n)
		readers.Go(func() {
			// The first read does not wait, so an event in another room must not cancel it.
			got, err := m.sync(ctx, member, cursor, 0)
			for ; err == nil; got, err = m.sync(waiting, member, n.cursor, max(0, time.Until(deadline))) {
				n.add(got)
				if len(n.waking) > 0 {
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

// takeEvents gives the unread events, and moves the cursors past them. It reports an error only if there are none.
func (m *memberships) takeEvents(all []*unread) (events []agentEvent, err error) {
	for _, n := range all {
		inOrder := slices.Concat(n.waking, n.ambient)
		slices.SortFunc(inOrder, func(a, b agentEvent) int { return cmp.Compare(a.Cursor, b.Cursor) })
		events = append(events, inOrder...)
		err = cmp.Or(err, n.err)
		m.advance(n.membership, n.cursor, n.last)
	}
	if len(events) > 0 {
		return events, nil
	}
	return []agentEvent{}, err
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
	all := b.memberships.readUnread(ctx, time.Duration(asked.Seconds*float64(time.Second)))
	if len(all) == 0 {
		return nil, errors.New("this session is in no room: join one, or call bellman_sync for one that bellman_rooms lists")
	} else if ctx.Err() != nil {
		return nil, ctx.Err() // Nobody would get the events.
	}
	events, err := b.memberships.takeEvents(all)
	if err != nil {
		return nil, err
	}
	preface := ""
	if len(events) > 0 {
		preface = untrusted.Warning + "\n\n"
	}
	return success(preface, object{"count": len(events), "events": events})
}
