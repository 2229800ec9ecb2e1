// Package fanout takes each stored post to the members of its room. A room's posts are routed one at
// a time; each member then has a line of its own, so that one slow or failing CLI holds up nobody
// else. Every step is saved, and deliverd ignores a repeat, so a crash loses and doubles nothing.
package fanout

import (
	"context"
	"slices"

	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/timeline"
)

// Outbox routes posts and hands them to deliverd.
type Outbox struct {
	Log        *changelog.Log
	Route      func(context.Context, *pb.Item) (*pb.Routing, error)
	Deliveries pb.DeliveryServiceClient
	Control    pb.ControlServiceClient

	lines    lines
	progress wait.Broadcast
}

// Run goes on with what the last process left, and works until ctx ends.
func (o *Outbox) Run(ctx context.Context) error {
	rooms, err := timeline.RoomsWithUnrouted(ctx, o.Log)
	if err != nil {
		return err
	}
	for _, roomID := range rooms {
		o.Wake(roomID)
	}
	waiting, err := readParcels(ctx, o.Log, `INDEXED BY parcels_waiting WHERE NOT handed`)
	if err != nil {
		return err
	}
	for _, p := range waiting {
		o.lines.wake(line{p.roomID, p.botID})
	}
	o.lines.run(ctx, o.step)
	return nil
}

// Wake sets a room's stored posts on their way, and does not wait.
func (o *Outbox) Wake(roomID string) { o.lines.wake(line{roomID: roomID}) }

func (o *Outbox) step(ctx context.Context, l line) (idle bool, err error) {
	defer o.progress.Wake()
	if l.botID == "" {
		return o.routeNext(ctx, l.roomID)
	}
	return o.handNext(ctx, l)
}

// routeNext chooses the responders of a room's oldest new post, and packs it for each member.
func (o *Outbox) routeNext(ctx context.Context, roomID string) (idle bool, err error) {
	post, err := timeline.NextUnrouted(ctx, o.Log, roomID)
	if err != nil || post == nil {
		return true, err
	}
	routing, err := o.Route(ctx, post)
	if err != nil {
		return false, err
	}
	err = o.Log.Write(ctx, func(tx *changelog.Tx) error {
		post.Post.Routing = routing
		for _, member := range post.GetPost().GetDeliveries() {
			id := rpc.DeriveID("parcel", post.GetId(), member.GetTarget())
			if err := pack(ctx, tx, post, member, id, dutyOf(post, member.GetTarget())); err != nil {
				return err
			}
		}
		return timeline.SaveRouting(ctx, tx, post, post.GetPost().GetDeliveries()...)
	})
	o.wakeMembers(post)
	return false, err
}

func dutyOf(post *pb.Item, botID string) duty {
	switch routing := post.GetPost().GetRouting(); {
	case slices.Contains(routing.GetResponders(), botID):
		return answer
	case slices.Contains(post.GetPost().GetGuest().GetAsleepIds(), botID):
		return catchUp
	case post.GetPost().GetRoom().GetListeners() == room.Wake && routing.GetStatus() == pb.RoutingStatus_ROUTING_STATUS_READY:
		return listen
	case botID == post.GetSender().GetId():
		return none
	default:
		return catchUp
	}
}

func (o *Outbox) wakeMembers(post *pb.Item) {
	for _, member := range post.GetPost().GetDeliveries() {
		o.lines.wake(line{timeline.RoomOf(post), member.GetTarget()})
	}
}

// Working lists the members that are at work on one of a room's posts.
func Working(ctx context.Context, db sqlite.Querier, roomID string) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string],
		`SELECT DISTINCT bot_id FROM parcels INDEXED BY parcels_open WHERE open AND NOT queued AND room_id = ? ORDER BY bot_id`, roomID)
}
