// Package feed turns the alerts in other daemons' change logs into notifications.
//
// A position is stored only after its alerts were sent, so a crash loses none. It can repeat the last
// few, which a device shows as one with the first, and a channel twice.
package feed

import (
	"context"
	"log/slog"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"bellteam/internal/content/text"
	"bellteam/internal/daemon"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wait"
	"bellteam/notifyd/internal/silence"
	pb "bellteam/proto/bellteam/v1"
)

// maxName keeps a push within the 2 KiB of a Web Push, even if JSON escapes every character.
const maxName = 80

// An Outlet is where a feed's alerts go: all the devices, or one channel.
type Outlet interface {
	// Any reports whether an alert would go anywhere.
	Any(context.Context) (bool, error)
	// Broadcast sends alerts in order.
	Broadcast(context.Context, []*pb.Alert) error
}

// Feed sends what its followers have gathered.
type Feed struct {
	// Name keeps its positions apart from those of other feeds. The devices' feed has none.
	Name string
	// Since is when the outlet was made. Older alerts are no news to it.
	Since    time.Time
	Outlet   Outlet
	Log      *changelog.Log
	Silence  silence.Service
	Deliverd grpc.ClientConnInterface
	Roomd    grpc.ClientConnInterface

	arrived wait.Broadcast
	mu      sync.Mutex // Guards waiting.
	waiting batch
}

// A batch is what has come since the last sending began.
type batch struct {
	alerts []*pb.Alert
	// positions are where each log stands once the alerts are sent.
	positions map[string]int64
}

// Run feeds the outlet until ctx ends.
func (f *Feed) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return f.follow(ctx, path.Join(f.Name, daemon.Deliverd), f.Deliverd) })
	group.Go(func() error { return f.follow(ctx, path.Join(f.Name, daemon.Roomd), f.Roomd) })
	group.Go(func() error { return f.watchDisk(ctx, f.Deliverd) })
	group.Go(func() error { return f.sendBatches(ctx) })
	return group.Wait()
}

// Forget removes the positions of a feed that has ended for good.
func Forget(ctx context.Context, log *changelog.Log, name string) error {
	return log.Exec(ctx, `DELETE FROM positions WHERE log IN (?, ?)`, path.Join(name, daemon.Deliverd), path.Join(name, daemon.Roomd))
}

// follow gathers the alerts of one daemon's log until ctx ends.
func (f *Feed) follow(ctx context.Context, name string, conn grpc.ClientConnInterface) error {
	stored, err := sqlite.One[int64](ctx, f.Log, `SELECT coalesce(max(position), 0) FROM positions WHERE log = ?`, name)
	if err != nil {
		return err
	}
	var end int64
	var backlog []*pb.Alert
	request := &pb.WatchRequest{After: new(stored), Only: []pb.ChangeKind{pb.ChangeKind_CHANGE_KIND_ALERTS}, Salvage: true}
	changelog.FollowRequest(ctx, conn, request, func(seen *pb.WatchResponse) error {
		if start := seen.GetStart(); start != nil {
			end = start.GetEnd()
		}
		if alert := seen.GetChange().GetAlert(); alert != nil {
			backlog = append(backlog, alert)
		}
		// A backlog is passed on whole, so that it can be thinned.
		if position := seen.GetPosition(); position >= end && position != stored {
			f.add(backlog, map[string]int64{name: position})
			backlog, stored = nil, position
		}
		return nil
	})
	return nil
}

func (f *Feed) add(alerts []*pb.Alert, positions map[string]int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.waiting.alerts = append(f.waiting.alerts, alerts...)
	if f.waiting.positions == nil {
		f.waiting.positions = map[string]int64{}
	}
	maps.Copy(f.waiting.positions, positions)
	f.arrived.Wake()
}

func (f *Feed) take() (taken batch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken, f.waiting = f.waiting, batch{}
	return taken
}

// sendBatches sends each batch until ctx ends.
func (f *Feed) sendBatches(ctx context.Context) error {
	for {
		arrived, taken := f.arrived.Next(), f.take()
		err := f.send(ctx, taken.alerts)
		if err == nil {
			err = f.store(ctx, taken.positions)
		}
		if err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "send notifications", "feed", f.Name, "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-arrived:
		}
	}
}

func (f *Feed) send(ctx context.Context, alerts []*pb.Alert) error {
	alerts = slices.DeleteFunc(alerts, func(alert *pb.Alert) bool { return alert.GetAt().AsTime().Before(f.Since) })
	if len(alerts) == 0 {
		return nil
	}
	if found, err := f.Outlet.Any(ctx); !found {
		return err
	}
	alerts, err := f.Silence.Filter(ctx, alerts)
	if err != nil {
		return err
	}
	alerts = thin(alerts, time.Now())
	for _, alert := range alerts {
		f.name(ctx, alert)
	}
	return f.Outlet.Broadcast(ctx, alerts)
}

// name fills in the names that an alert lacks. A push without them is better than none.
func (f *Feed) name(ctx context.Context, alert *pb.Alert) {
	if alert.GetSenderId() != "" && alert.GetSenderName() == "" {
		found, _ := pb.NewBotServiceClient(f.Deliverd).GetBot(ctx, &pb.GetBotRequest{BotId: alert.GetSenderId(), OmitAvatar: true})
		alert.SenderName = found.GetBot().GetProfile().GetName()
	}
	if alert.GetRoomId() != "" && alert.GetRoomName() == "" {
		found, _ := pb.NewRoomServiceClient(f.Roomd).GetRoom(ctx, &pb.GetRoomRequest{RoomId: alert.GetRoomId(), OmitAvatar: true})
		alert.RoomName = found.GetRoom().GetProfile().GetName()
	}
	alert.SenderName, alert.RoomName = text.Cut(alert.GetSenderName(), maxName), text.Cut(alert.GetRoomName(), maxName)
}

func (f *Feed) store(ctx context.Context, positions map[string]int64) error {
	if len(positions) == 0 {
		return nil
	}
	return f.Log.Write(ctx, func(tx *changelog.Tx) error {
		for name, position := range positions {
			if err := tx.Exec(ctx, `REPLACE INTO positions (log, position) VALUES (?, ?)`, name, position); err != nil {
				return err
			}
		}
		return nil
	})
}
