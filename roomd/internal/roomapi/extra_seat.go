package roomapi

import (
	"context"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/room"
)

const (
	codeRoomsInvalid = "SEAT_ROOMS_INVALID"
	maxRooms         = 100
)

// ExtraSeats serves RoomSeatService: it checks the rooms of an extra seat, which deliverd cannot.
type ExtraSeats struct {
	Rooms *room.Store
	Seats pb.ExtraSeatServiceClient
}

func (s ExtraSeats) CoverRooms(ctx context.Context, request *pb.CoverRoomsRequest) (*pb.CoverRoomsResponse, error) {
	start := request.GetStart()
	// An unknown bot is in no room, but has an error of its own.
	if _, err := s.Seats.ListExtraSeats(ctx, &pb.ListExtraSeatsRequest{BotId: start.GetBotId()}); err != nil {
		return nil, err
	}
	if count := len(start.GetRoomIds()); count == 0 || count > maxRooms {
		return nil, fault.Invalid(codeRoomsInvalid, "roomIds must name from 1 to %d rooms.", maxRooms)
	}
	for _, id := range start.GetRoomIds() {
		found, err := s.Rooms.Get(ctx, id)
		if err != nil {
			return nil, err
		}
		if !found.HasBot(start.GetBotId()) {
			return nil, fault.Invalid(codeRoomsInvalid, "The bot is not in %s, so no seat of it can cover that room.", id)
		}
	}
	started, err := s.Seats.StartExtraSeat(ctx, start)
	return &pb.CoverRoomsResponse{Seat: started.GetSeat()}, err
}
