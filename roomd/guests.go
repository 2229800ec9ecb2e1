package roomd

import (
	"google.golang.org/grpc"

	"bellteam/internal/daemon"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/clock"
	"bellteam/roomd/internal/fanout"
	"bellteam/roomd/internal/guest"
	"bellteam/roomd/internal/request"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/surface"
	"bellteam/roomd/internal/team"
)

func (c Config) serveGuests(p *daemon.Process, deliverd grpc.ClientConnInterface, rooms *room.Store, outbox *fanout.Outbox) {
	log := rooms.Log
	desk := request.Desk{Log: log, Rooms: rooms, Outbox: outbox, Cards: pb.NewCardServiceClient(deliverd)}
	guests := guest.New(guest.Config{Log: log, Rooms: rooms, Outbox: outbox, Desk: desk, Server: p.GRPC, GuestURL: c.GuestURL})

	gp.RegisterAccountServiceServer(p.GRPC, account.Service{Log: log, GuestURL: c.GuestURL, Dismiss: guest.Dismiss})
	gp.RegisterGuestServiceServer(p.GRPC, guests)
	gp.RegisterAdmissionServiceServer(p.GRPC, guest.Owner{Guests: guests})
	gp.RegisterGuestSurfaceServiceServer(p.GRPC, guest.Surface{Guests: guests, Blobs: surface.NewBlobs(c.Root, log)})
	gp.RegisterTeamServiceServer(p.GRPC, team.Service{Log: log, Rooms: rooms, Guests: guests, GuestURL: c.GuestURL})
	p.Go(guests.Run)
	p.Go((&clock.Clock{Log: log, Rooms: rooms, Outbox: outbox}).Run)
	p.Go(follow(deliverd, desk.Hear, pb.ChangeKind_CHANGE_KIND_CARDS))
}
