// Package longpoll wakes those who wait on a room, and lets them share one reading of what has changed.
package longpoll

import (
	"context"
	"sync"

	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/event"
)

// Hub has the coming change of each room that anyone has waited on.
type Hub struct {
	mu     sync.Mutex // Guards coming.
	coming map[string]*Change
}

// A Change is one change of a room.
type Change struct {
	done     chan struct{}
	next     *Change
	readings sync.Map
}

func newChange() *Change { return &Change{done: make(chan struct{})} }

// Hear follows roomd's own log, and wakes those who wait.
func (h *Hub) Hear(_ context.Context, seen *pb.WatchResponse) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	changed := seen.GetChange().GetChanged()
	switch changed.GetKind() {
	case event.ChangeKind, event.LogChangeKind, event.SurfaceChangeKind:
		h.wakeLocked(changed.GetId())
	}
	if seen.GetStart() != nil || changed.GetKind() == account.ChangeKind {
		for roomID := range h.coming {
			h.wakeLocked(roomID)
		}
	}
	return nil
}

func (h *Hub) wakeLocked(roomID string) {
	if c := h.coming[roomID]; c != nil {
		c.next = newChange()
		h.coming[roomID] = c.next
		close(c.done)
	}
}

// Coming gives a room's next change. Take it before looking at the room, so as to miss nothing.
func (h *Hub) Coming(roomID string) *Change {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.coming == nil {
		h.coming = map[string]*Change{}
	}
	if h.coming[roomID] == nil {
		h.coming[roomID] = newChange()
	}
	return h.coming[roomID]
}

// Done is closed when the change has come.
func (c *Change) Done() <-chan struct{} { return c.done }

// Next is the change after one that has come. A waiter goes by it, since a shared reading may be older
// than the room's coming change.
func (c *Change) Next() *Change { return c.next }

// Share calls read once for all who were woken by c and give the same key. With no c it just reads.
func Share[T any](c *Change, key any, read func() (T, error)) (T, error) {
	if c == nil {
		return read()
	}
	shared, _ := c.readings.LoadOrStore(key, sync.OnceValues(read))
	return shared.(func() (T, error))()
}
