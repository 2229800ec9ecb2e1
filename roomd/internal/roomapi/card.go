package roomapi

import (
	"context"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/timeline"
)

// Cards serves RoomCardService, and keeps a room's copy of each of deliverd's cards current.
type Cards struct {
	Log     *changelog.Log
	Rooms   *room.Store
	Cards   pb.CardServiceClient
	Secrets pb.SecretServiceClient
}

func (s Cards) RequestRoomSecret(ctx context.Context, request *pb.RequestRoomSecretRequest) (*pb.RequestRoomSecretResponse, error) {
	found, err := s.Rooms.Get(ctx, request.GetSecret().GetRoomId())
	if fault.Is(err, room.CodeNotFound) || err == nil && !found.HasBot(rpc.PrincipalOf(ctx).BotID) {
		return nil, fault.Invalid("SECRET_ROOM_INVALID", "You are in no such room. Leave roomId out, or take one from list_rooms.")
	} else if err != nil {
		return nil, err
	}
	opened, err := s.Secrets.RequestSecret(ctx, request.GetSecret())
	if err != nil {
		return nil, err
	}
	// The second look finds an answer that came before the room had the card to listen for.
	for range 2 {
		if err := s.refresh(ctx, opened.GetRequest().GetId()); err != nil {
			return nil, err
		}
	}
	return &pb.RequestRoomSecretResponse{Request: opened.GetRequest()}, nil
}

// Hear follows deliverd's log. As a watch starts, any open card may have closed.
func (s Cards) Hear(ctx context.Context, seen *pb.WatchResponse) error {
	changed := seen.GetChange().GetChanged()
	if seen.GetStart() == nil && changed.GetKind() != pb.ChangeKind_CHANGE_KIND_CARDS {
		return nil
	}
	open, err := event.OpenCards(ctx, s.Log, "")
	if seen.GetStart() == nil {
		open = slices.DeleteFunc(open, func(id string) bool { return id != changed.GetId() })
	}
	for _, id := range open {
		// A card goes with a bot that is removed for good.
		if err := s.refresh(ctx, id); err != nil && !fault.Is(err, "CARD_NOT_FOUND") {
			return err
		}
	}
	return err
}

func (s Cards) refresh(ctx context.Context, id string) error {
	found, err := s.Cards.GetCard(ctx, &pb.GetCardRequest{CardId: id})
	if err != nil {
		return err
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error { return timeline.ShowCard(ctx, tx, found.GetCard()) })
}
