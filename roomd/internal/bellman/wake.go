package bellman

import (
	"context"
	"sync"

	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/event"
)

// A change is one change of a room, which wakes those who wait on it.
type change struct {
	done chan struct{}
	// next is set once done is closed. A waiter goes by it, since a shared page may be older than the room's coming change.
	next *change
	// pages has what the woken have read, by cursor and limit.
	pages sync.Map
}

func newChange() *change { return &change{done: make(chan struct{})} }

// Hear follows roomd's own log, and wakes those who wait.
func (s *Service) Hear(_ context.Context, seen *pb.WatchResponse) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := seen.GetChange().GetChanged()
	switch changed.GetKind() {
	case event.ChangeKind, event.LogChangeKind, event.SurfaceChangeKind:
		s.wakeLocked(changed.GetId())
	}
	if seen.GetStart() != nil || changed.GetKind() == account.ChangeKind {
		for roomID := range s.coming {
			s.wakeLocked(roomID)
		}
	}
	return nil
}

func (s *Service) wakeLocked(roomID string) {
	if c := s.coming[roomID]; c != nil {
		c.next = newChange()
		s.coming[roomID] = c.next
		close(c.done)
	}
}

// nextChange gives a room's coming change. Take it before looking at the room, so as to miss nothing.
func (s *Service) nextChange(roomID string) *change {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.coming == nil {
		s.coming = map[string]*change{}
	}
	if s.coming[roomID] == nil {
		s.coming[roomID] = newChange()
	}
	return s.coming[roomID]
}

// share calls read once for all who were woken by c and want the same page. With no c it just reads.
func (c *change) share(cursor int64, limit int, read func() (*page, error)) (*page, error) {
	if c == nil {
		return read()
	}
	shared, _ := c.pages.LoadOrStore([2]int64{cursor, int64(limit)}, sync.OnceValues(read))
	return shared.(func() (*page, error))()
}
