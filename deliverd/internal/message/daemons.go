package message

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"bellteam/deliverd/internal/card"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/step"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// Deliver takes another daemon's message to a bot.
func (s Service) Deliver(ctx context.Context, request *pb.DeliverRequest) (*pb.DeliverResponse, error) {
	wanted, envelope := request.GetDelivery(), request.GetEnvelope()
	if uuid.Validate(wanted.GetId()) != nil || wanted.GetCause() == pb.Cause_CAUSE_UNSPECIFIED || envelope.GetFrom().GetId() == "" {
		return nil, fault.Invalid("DELIVERY_INVALID", "A delivery needs a UUID, a cause and a sender.")
	}
	if receipt, err := s.Dispatcher.Await(ctx, wanted.GetId()); !fault.Is(err, delivery.CodeNotFound) {
		return &pb.DeliverResponse{Receipt: receipt}, err
	}
	if _, err := s.Bots.Get(ctx, wanted.GetBotId()); err != nil {
		return nil, err
	}
	receipt, err := s.Dispatcher.Deliver(ctx, wanted, envelope, func(tx *changelog.Tx) error {
		if wanted.GetRoomId() != "" {
			return nil
		}
		d := draft{id: wanted.GetId(), text: envelope.GetText(), quote: envelope.GetQuote()}
		return timeline.Add(ctx, tx, wanted.GetBotId(), d.peer(pb.Direction_DIRECTION_RECEIVED, envelope.GetFrom()))
	})
	return &pb.DeliverResponse{Receipt: receipt}, err
}

// AddContext keeps another daemon's text for a bot's next delivery.
func (s Service) AddContext(ctx context.Context, request *pb.AddContextRequest) (*pb.AddContextResponse, error) {
	return &pb.AddContextResponse{}, s.Dispatcher.AddContext(ctx, request)
}

// GetDelivery says where a delivery stands.
func (s Service) GetDelivery(ctx context.Context, request *pb.GetDeliveryRequest) (*pb.GetDeliveryResponse, error) {
	found, err := s.Dispatcher.Get(ctx, request.GetDeliveryId())
	return &pb.GetDeliveryResponse{Delivery: found}, err
}

// GetSeatWork says what a seat's CLI is at work on.
func (s Service) GetSeatWork(ctx context.Context, request *pb.GetSeatWorkRequest) (*pb.GetSeatWorkResponse, error) {
	return s.Dispatcher.SeatWork(ctx, request.GetSeatId())
}

// ListKnownRooms gives the rooms that something is kept for.
func (s Service) ListKnownRooms(ctx context.Context, _ *pb.ListKnownRoomsRequest) (*pb.ListKnownRoomsResponse, error) {
	ids, err := s.Dispatcher.KnownRooms(ctx)
	if err != nil {
		return nil, err
	}
	withCards, err := card.Rooms(ctx, s.Log)
	if err != nil {
		return nil, err
	}
	withWork, err := step.Rooms(ctx, s.Log)
	ids = slices.Concat(ids, withCards, withWork)
	slices.Sort(ids)
	return &pb.ListKnownRoomsResponse{RoomIds: slices.Compact(ids)}, err
}

// ForgetRoom drops what is kept for the bots that are no longer in a room.
func (s Service) ForgetRoom(ctx context.Context, request *pb.ForgetRoomRequest) (*pb.ForgetRoomResponse, error) {
	if request.GetForGood() {
		if err := step.ForgetRoom(ctx, s.Log, request.GetRoomId()); err != nil {
			return nil, err
		}
		if err := card.ForgetRoom(ctx, s.Log, request.GetRoomId()); err != nil {
			return nil, err
		}
	}
	return &pb.ForgetRoomResponse{}, s.Dispatcher.ForgetRoom(ctx, request)
}
