// Package events serves GET /api/events. A Hub watches each daemon's change log once, and queues
// what it receives for every stream. A stream that resumes, after a reconnect or under a new gateway,
// first reads what it missed from the logs.
package events

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc"

	"bellteam/gateway/internal/access"
	"bellteam/internal/network/handover"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

const (
	pingEvery = 15 * time.Second
	// mergeTime is how long the plain stream gathers changes into one event.
	mergeTime = 50 * time.Millisecond
	// logTimeout is how long a stream waits for a daemon that is down, before it sends a resync.
	logTimeout = 10 * time.Second
)

// Logs are the daemons that keep a change log, by name.
type Logs map[string]grpc.ClientConnInterface

// Hub feeds the streams.
type Hub struct {
	logs    Logs
	lease   *handover.Lease
	monitor *access.Monitor
	// running ends when the hub hands its streams over.
	running context.Context
	// following is closed once the hub has a position in every log.
	following chan struct{}
	replays   singleflight.Group
	workers   sync.WaitGroup

	mu sync.Mutex // Guards the rest, and each stream's queue.
	// at lacks a log whose daemon has not been reached yet.
	at       cursor
	streams  map[*stream]struct{}
	writings writings
	// reserved counts the streams, with those that are still opening.
	reserved int
	merging  bool
}

// Start takes over the streams from the supervisor, and serves until ctx ends.
func Start(ctx context.Context, root layout.Root, logs Logs, monitor *access.Monitor) (*Hub, error) {
	lease, inherited, err := handover.Acquire(ctx, root)
	if err != nil {
		return nil, err
	}
	h := &Hub{
		logs: logs, lease: lease, monitor: monitor, running: ctx, following: make(chan struct{}),
		at: cursor{}, streams: map[*stream]struct{}{}, writings: writings{}, reserved: len(inherited),
	}
	for name, conn := range logs {
		// Starting at the end puts the hub at or past every id that any gateway has given out.
		h.workers.Go(func() {
			changelog.FollowRemote(ctx, conn, nil, func(response *pb.WatchResponse) error {
				h.receive(name, response)
				return nil
			})
		})
	}
	h.workers.Go(h.ping)
	h.workers.Add(len(inherited))
	for _, conn := range inherited {
		go func() {
			defer h.unreserve()
			h.resume(conn)
		}()
	}
	return h, nil
}

// HandOver waits for the end of Start's context, and leaves the streams to the next gateway.
func (h *Hub) HandOver() error {
	<-h.running.Done()
	// The lock waits for a call of reserve that is under way. Later calls find every place taken.
	h.mu.Lock()
	h.reserved = handover.Capacity
	h.mu.Unlock()
	h.workers.Wait()
	return h.lease.Release()
}

func (h *Hub) receive(log string, response *pb.WatchResponse) {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, followed := h.at[log]
	h.at[log] = response.GetPosition()
	switch event := response.GetEvent().(type) {
	case *pb.WatchResponse_Start:
		clear(h.writings) // Their ends may have been missed.
		if !followed && len(h.at) == len(h.logs) {
			close(h.following)
		}
		if !followed || event.Start.GetResync() {
			h.publishLocked(detailForm, resyncFrame(h.at.String()))
			h.publishLocked(plainForm, messagesFrame())
		}
	case *pb.WatchResponse_Change:
		if f := changeFrame(event.Change, h.at); f != nil {
			h.publishLocked(detailForm, f)
		}
		switch changed := event.Change.GetChanged(); changed.GetKind() {
		case pb.ChangeKind_CHANGE_KIND_SETTINGS:
			h.publishLocked(plainForm, newFrame("messages", "", &pb.MessagesEvent{Type: "settings", FeatureId: changed.GetId()}))
			return
		case pb.ChangeKind_CHANGE_KIND_WORK:
			return // No timeline has changed.
		case pb.ChangeKind_CHANGE_KIND_SETUP:
			h.publishLocked(plainForm, newFrame("messages", "", &pb.MessagesEvent{Type: "setup"}))
		}
		if !h.merging {
			h.merging = true
			time.AfterFunc(mergeTime, h.announceMerged)
		}
	case *pb.WatchResponse_Delta:
		h.publishLocked(detailForm, h.writings.take(event.Delta))
	}
}

// EndTokenStreams ends the streams that came in with an Access token, so that each has to show that it still counts.
func (h *Hub) EndTokenStreams() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.streams {
		if !s.until.IsZero() {
			s.end(errSignedOut)
		}
	}
}

func (h *Hub) announceMerged() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.merging = false
	h.publishLocked(plainForm, messagesFrame())
}

func (h *Hub) ping() {
	for wait.For(h.running, pingEvery) {
		h.mu.Lock()
		h.publishLocked(detailForm, pingFrame())
		h.publishLocked(plainForm, keepaliveFrame())
		h.mu.Unlock()
	}
}

func (h *Hub) publishLocked(to form, f *frame) {
	for s := range h.streams {
		if s.form == to {
			s.enqueueLocked(f)
		}
	}
}

// awaitLogs returns when the hub is sure to receive every later change. If a daemon stays down it
// returns anyway, so that the others' events flow; receive sends a resync when that daemon is reached.
func (h *Hub) awaitLogs(ctx context.Context) {
	select {
	case <-h.following:
	case <-time.After(logTimeout):
	case <-h.running.Done():
	case <-ctx.Done():
	}
}

// subscribe queues for a stream the live texts so far, and everything after the cursor that it returns.
func (h *Hub) subscribe(s *stream) cursor {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.streams[s] = struct{}{}
	if s.form == detailForm {
		for _, f := range h.writings.frames() {
			s.enqueueLocked(f)
		}
	}
	return maps.Clone(h.at)
}

func (h *Hub) unsubscribe(s *stream) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.streams, s)
}

// reserve takes a place for a stream, unless all are taken or the hub has stopped. unreserve gives it back.
func (h *Hub) reserve() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.reserved >= handover.Capacity || h.running.Err() != nil {
		return false
	}
	h.reserved++
	h.workers.Add(1)
	return true
}

func (h *Hub) unreserve() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reserved--
	h.workers.Done()
}
