// Package roomd is the daemon that keeps the rooms, chooses who answers each post, and takes it to
// the members through deliverd.
package roomd

import (
	"context"
	"io/fs"

	"google.golang.org/grpc"

	"bellteam/internal/daemon"
	"bellteam/internal/jev"
	"bellteam/internal/rpc"
	"bellteam/internal/runner"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/timeline/search"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/botmirror"
	"bellteam/roomd/internal/coverage"
	"bellteam/roomd/internal/document"
	"bellteam/roomd/internal/fanout"
	"bellteam/roomd/internal/lobby"
	"bellteam/roomd/internal/post"
	"bellteam/roomd/internal/resident"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/roomcard"
	"bellteam/roomd/internal/routing"
	"bellteam/roomd/internal/schema"
	"bellteam/roomd/internal/signal"
	"bellteam/roomd/internal/surface"
)

// Migrations is the schema of roomd's database, for checking one without running roomd.
var Migrations fs.FS = schema.Migrations

// Config is what roomd needs to run.
type Config struct {
	Root layout.Root
	// Home is the CLIs' HOME.
	Home string
	// GuestURL is where guests reach their listener.
	GuestURL string
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Roomd, config.Root, config.setUp)
}

func (c Config) setUp(ctx context.Context, p *daemon.Process) error {
	log, err := p.OpenStore(ctx, schema.Migrations)
	if err != nil {
		return err
	}
	// roomd passes on only two requests in its caller's name: for a secret, and for an extra seat.
	forCaller := p.Dial(daemon.Deliverd)
	deliverd, supervisor := rpc.AsDaemon(forCaller), rpc.AsDaemon(p.Dial(daemon.Supervisor))
	people, deliveries := resident.New(deliverd), pb.NewDeliveryServiceClient(deliverd)
	notices := &resident.Notices{Client: pb.NewNoticeServiceClient(deliverd)}
	rooms := &room.Store{Root: c.Root, Log: log, Residents: people, Notices: notices}
	router := routing.Router{DB: log, Settings: pb.NewSettingServiceClient(supervisor), Jev: jev.FromEnvironment()}
	outbox := &fanout.Outbox{Root: c.Root, Log: log, Route: router.Route, Deliveries: deliveries, Control: pb.NewControlServiceClient(deliverd)}
	cards := roomcard.Service{Log: log, Rooms: rooms, Cards: pb.NewCardServiceClient(deliverd), Secrets: pb.NewSecretServiceClient(forCaller)}

	pb.RegisterRoomServiceServer(p.GRPC, lobby.Service{Log: log, Rooms: rooms, Outbox: outbox})
	pb.RegisterPostServiceServer(p.GRPC, post.Service{Runner: runner.Runner{Root: c.Root, Home: c.Home}, Log: log, Rooms: rooms, Residents: people, Outbox: outbox, Deliveries: deliveries})
	pb.RegisterRoomCardServiceServer(p.GRPC, cards)
	pb.RegisterRoomSeatServiceServer(p.GRPC, coverage.Service{Rooms: rooms, Seats: pb.NewExtraSeatServiceClient(forCaller)})
	pb.RegisterSurfaceServiceServer(p.GRPC, surface.Service{Log: log, Rooms: rooms, Residents: people, Blobs: surface.NewBlobs(c.Root, log)})
	pb.RegisterSignalServiceServer(p.GRPC, signal.Service{Log: log})
	search.Serve(p, c.Root, rooms.History())
	c.serveGuests(p, deliverd, rooms, outbox)
	documents := document.Service{Store: &document.Store{Log: log}, Residents: document.Residents{Store: rooms}, Guests: document.NewGuests(rooms)}
	pb.RegisterDocumentServiceServer(p.GRPC, documents)
	p.Go((&botmirror.Keeper{Root: c.Root, Rooms: rooms, Documents: documents, Deliveries: deliveries}).Run)
	p.Go(outbox.Run)
	p.Go(follow(deliverd, outbox.Hear, pb.ChangeKind_CHANGE_KIND_ROOM_DELIVERIES))
	p.Go(follow(deliverd, rooms.Hear, pb.ChangeKind_CHANGE_KIND_TRASH))
	p.Go(follow(deliverd, cards.Hear, pb.ChangeKind_CHANGE_KIND_CARDS))
	p.Go(rooms.EmptyTrash)
	p.Go(notices.Run)
	return nil
}

// follow watches deliverd's log from its end. No listener keeps a position: as each watch
// starts, it asks deliverd how things stand, which also covers a log that no longer reaches back.
func follow(deliverd grpc.ClientConnInterface, hear func(context.Context, *pb.WatchResponse) error, kind pb.ChangeKind) func(context.Context) error {
	return func(ctx context.Context) error {
		changelog.FollowRemote(ctx, deliverd, nil, func(seen *pb.WatchResponse) error { return hear(ctx, seen) }, kind)
		return nil
	}
}
