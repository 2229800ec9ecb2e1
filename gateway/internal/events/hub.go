// Package events serves GET /api/events. A Hub watches each daemon's change log once, and queues
// what it hears for every stream. A stream that resumes, after a reconnect or under a new gateway,
// first reads what it missed from the logs.
package events

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc"

	"bellteam/internal/network/handover"
	"bellteam/internal/settings"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

const (
	pingEvery = 15 * time.Second
	// mergeTime is how long the plain stream gathers changes into one event.
	mergeTime = 50 * time.Millisecond
	// logPatience is how long a stream waits for a daemon that is down, before it settles for a resync.
	logPatience = 10 * time.Second
)

// Logs are the daemons that keep a change log, by name.
type Logs map[string]grpc.ClientConnInterface

// Hub feeds the streams.
type Hub struct {
	logs Logs
	loan *handover.Loan
	// running ends when the hub hands its streams over.
	running context.Context
	// following is closed once the hub has a position in every log.
	following chan struct{}
	replays   singleflight.Group
	workers   sync.WaitGroup

	mu sync.Mutex // Guards the rest, and each stream's queue.
	// at lacks a log whose daemon has not been reached yet.
	at      cursor
	streams map[*stream]struct{}
	// admitted counts the streams, with those that are still opening.
	admitted int
	merging  bool
}

// Start takes over the streams that the keeper at socket holds, and serves until ctx ends.
func Start(ctx context.Context, socket string, logs Logs) (*Hub, error) {
	loan, inherited, err := handover.Borrow(socket)
	if err != nil {
		return nil, err
	}
	h := &Hub{
		logs: logs, loan: loan, running: ctx, following: make(chan struct{}),
		at: cursor{}, streams: map[*stream]struct{}{}, admitted: len(inherited),
	}
	for name, conn := range logs {
		// Starting at the end puts the hub at or past every id that any gateway has given out.
		h.workers.Go(func() {
			changelog.FollowRemote(ctx, conn, nil, func(response *pb.WatchResponse) error {
				h.hear(name, response)
				return nil
			})
		})
	}
	h.workers.Go(h.ping)
	h.workers.Add(len(inherited))
	for _, conn := range inherited {
		go func() {
			defer h.dismiss()
			h.resume(conn)
		}()
	}
	return h, nil
}

// HandOver waits for the end of Start's context, and leaves the streams to the next gateway.
func (h *Hub) HandOver() error {
	<-h.running.Done()
	// Whoever is in admit now finishes first, and whoever comes later sees that the hub has stopped.
	h.mu.Lock()
	h.admitted = handover.Capacity
	h.mu.Unlock()
	h.workers.Wait()
	return h.loan.Return()
}

func (h *Hub) hear(log string, response *pb.WatchResponse) {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, followed := h.at[log]
	h.at[log] = response.GetPosition()
	switch event := response.GetEvent().(type) {
	case *pb.WatchResponse_Start:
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
		if event.Change.GetChanged().GetKind() == pb.ChangeKind_CHANGE_KIND_SETUP {
			h.publishLocked(plainForm, newFrame("messages", "", &pb.MessagesEvent{Type: "setup"}))
		}
		if !h.merging {
			h.merging = true
			time.AfterFunc(mergeTime, h.announceMerged)
		}
	case *pb.WatchResponse_Delta:
		h.publishLocked(detailForm, newFrame("delta", "", event.Delta))
	}
}

// SettingChanged tells the streams of a feature's setting. Settings have no log, so the event has no
// id and is not replayed.
func (h *Hub) SettingChanged(featureID string) {
	if featureID == "" {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	// Whoever came in with a token has to show that it still counts.
	for s := range h.streams {
		if featureID == settings.Cloudflare && !s.until.IsZero() {
			s.end(errSignedOut)
		}
	}
	h.publishLocked(detailForm, newFrame("changed", "", &pb.ChangedEvent{Kind: "settings", Id: featureID}))
	h.publishLocked(plainForm, newFrame("messages", "", &pb.MessagesEvent{Type: "settings", FeatureId: featureID}))
}

func (h *Hub) announceMerged() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.merging = false
	h.publishLocked(plainForm, messagesFrame())
}

func (h *Hub) ping() {
	ticker := time.NewTicker(pingEvery)
	defer ticker.Stop()
	for {
		select {
		case <-h.running.Done():
			return
		case <-ticker.C:
			h.mu.Lock()
			h.publishLocked(detailForm, pingFrame())
			h.publishLocked(plainForm, keepaliveFrame())
			h.mu.Unlock()
		}
	}
}

func (h *Hub) publishLocked(to form, f *frame) {
	for s := range h.streams {
		if s.form == to {
			s.enqueueLocked(f)
		}
	}
}

// awaitLogs returns when the hub is sure to hear every later change. If a daemon stays down it
// returns anyway, so that the others' events flow; hear sends a resync when that daemon is reached.
func (h *Hub) awaitLogs(ctx context.Context) {
	select {
	case <-h.following:
	case <-time.After(logPatience):
	case <-h.running.Done():
	case <-ctx.Done():
	}
}

// subscribe queues for a stream everything after the cursor that it returns.
func (h *Hub) subscribe(s *stream) cursor {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.streams[s] = struct{}{}
	return maps.Clone(h.at)
}

func (h *Hub) unsubscribe(s *stream) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.streams, s)
}

// admit counts a stream in, if there is room and the hub runs. dismiss counts it out.
func (h *Hub) admit() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.admitted >= handover.Capacity || h.running.Err() != nil {
		return false
	}
	h.admitted++
	h.workers.Add(1)
	return true
}

func (h *Hub) dismiss() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.admitted--
	h.workers.Done()
}
