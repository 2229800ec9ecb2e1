package seat

import (
	"context"
	"slices"
	"sync"

	pb "bellteam/proto/bellteam/v1"
)

// maxBacklog is how many events a follower may fall behind before it misses live text.
const maxBacklog = 4096

// A journal numbers the events, and keeps them until deliverd has saved them.
type journal struct {
	// saved is closed when the last event has been acknowledged, or there will be none.
	saved      chan struct{}
	closeSaved func()

	mu        sync.Mutex
	kept      []*pb.SeatEvent
	sequence  int64
	parts     int32 // The text deltas of the message that is being written.
	complete  bool
	followers map[*follower]bool
}

type follower struct {
	backlog []*pb.SeatEvent
	wake    chan struct{}
}

func newJournal() *journal {
	j := &journal{saved: make(chan struct{}), followers: map[*follower]bool{}}
	j.closeSaved = sync.OnceFunc(func() { close(j.saved) })
	return j
}

// add never waits, so a slow deliverd cannot hold up the CLI.
func (j *journal) add(event *pb.SeatEvent) {
	j.mu.Lock()
	defer j.mu.Unlock()
	live := false
	switch event.GetEvent().(type) {
	case *pb.SeatEvent_TextDelta:
		live, event.Part = true, j.parts
		j.parts++
	case *pb.SeatEvent_TurnStarted, *pb.SeatEvent_InterimWords, *pb.SeatEvent_TurnEnded:
		j.parts = 0
	}
	if !live {
		j.sequence++
		event.Sequence = j.sequence
		j.kept = append(j.kept, event)
		j.complete = event.GetExited() != nil
	}
	for f := range j.followers {
		if live && len(f.backlog) >= maxBacklog {
			continue
		}
		f.backlog = append(f.backlog, event)
		select {
		case f.wake <- struct{}{}:
		default:
		}
	}
}

// abandon says that the CLI never started.
func (j *journal) abandon() { j.closeSaved() }

func (j *journal) acknowledge(sequence int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.kept = slices.DeleteFunc(j.kept, func(event *pb.SeatEvent) bool { return event.GetSequence() <= sequence })
	if j.complete && len(j.kept) == 0 {
		j.closeSaved()
	}
}

// follow sends the events after the given one, which counts as saved, and returns after the last.
func (j *journal) follow(ctx context.Context, after int64, send func(*pb.SeatEvent) error) error {
	j.acknowledge(after)
	f := &follower{wake: make(chan struct{}, 1)}
	j.mu.Lock()
	f.backlog, j.followers[f] = slices.Clone(j.kept), true
	j.mu.Unlock()
	defer func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.followers, f)
	}()

	for {
		j.mu.Lock()
		events, complete := f.backlog, j.complete
		f.backlog = nil
		j.mu.Unlock()
		for _, event := range events {
			if err := send(event); err != nil {
				return err
			}
		}
		if complete {
			return nil
		}
		select {
		case <-f.wake:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
