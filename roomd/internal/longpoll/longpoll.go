// Package longpoll wakes those who wait on a room, and lets them share one reading of what has changed.
package longpoll

import (
	"context"
	"sync"

	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/event"
)

// Hub has the coming change of each room that anyone has waited on.
type Hub struct {
	Log *changelog.Log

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

// Run wakes those who wait, until ctx ends.
func (h *Hub) Run(ctx context.Context) error {
	err := h.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
		h.mu.Lock()
		defer h.mu.Unlock()
		switch changed := seen.GetChange().GetChanged(); {
		case seen.GetStart() != nil, changed.GetKind() == account.ChangeKind:
			for roomID := range h.coming {
				h.wakeLocked(roomID)
			}
		case changed.GetKind() == event.ChangeKind, changed.GetKind() == event.LogChangeKind, changed.GetKind() == event.SurfaceChangeKind:
			h.wakeLocked(changed.GetId())
		}
		return nil
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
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
