package extraseat

import (
	"context"
	"slices"
	"strings"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/delivery"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

// maxRunning is how many extra seats of one bot may run. Each is a whole CLI, and a bot needs no card to start one.
const maxRunning = 4

// StartExtraSeat starts the seat of these rooms, unless it runs already.
func (s Service) StartExtraSeat(ctx context.Context, request *pb.StartExtraSeatRequest) (*pb.StartExtraSeatResponse, error) {
	b, err := s.Bots.Get(ctx, request.GetBotId())
	if err != nil {
		return nil, err
	}
	message := strings.TrimSpace(request.GetMessage())
	if message != "" {
		if message, err = text.Message(message, false); err != nil {
			return nil, err
		}
	}
	botID, rooms := b.GetId(), slices.Compact(slices.Sorted(slices.Values(request.GetRoomIds())))
	id := "seat-" + rpc.DeriveID(append([]string{"seat", botID}, rooms...)...)[:13]
	response := new(pb.StartExtraSeatResponse)
	err = s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if err := s.requirePlace(ctx, tx, botID, id, rooms); err != nil {
			return err
		}
		if err := delivery.StartExtraSeat(ctx, tx, botID, id, rooms); err != nil {
			return err
		}
		if message != "" {
			if err := s.handOver(ctx, tx, b, id, message); err != nil {
				return err
			}
		}
		response.Seat, err = s.find(ctx, tx, botID, id)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Dispatcher.WakeSeat(botID, id)
	return response, nil
}

func (s Service) requirePlace(ctx context.Context, tx *changelog.Tx, botID, id string, rooms []string) error {
	seats, err := s.list(ctx, tx, botID)
	others := slices.DeleteFunc(seats, func(seat *pb.ExtraSeat) bool { return isOff(seat) || seat.GetId() == id })
	for _, other := range others {
		if i := slices.IndexFunc(other.GetRoomIds(), func(room string) bool { return slices.Contains(rooms, room) }); i >= 0 {
			return fault.Conflict("SEAT_ROOM_COVERED",
				"%s covers %s already. Stop that seat, or leave the room out.", other.GetId(), other.GetRoomIds()[i])
		}
	}
	if len(others) >= maxRunning {
		return fault.Conflict("SEAT_LIMIT", "A bot may have %d extra seats running. Stop one first.", maxRunning)
	}
	return err
}

// handOver saves the first message, which shows in the bot's chat as its author's.
func (s Service) handOver(ctx context.Context, tx *changelog.Tx, b *pb.Bot, seatID, message string) error {
	first := &pb.Delivery{Id: rpc.DeriveID("hand-over", rpc.RequestID(ctx)), BotId: b.GetId(), SeatId: seatID}
	if _, err := timeline.Get(ctx, tx, b.GetId(), first.GetId()); !fault.Is(err, timeline.CodeNotFound) {
		return err
	}
	if !rpc.PrincipalOf(ctx).IsBot() {
		return s.Dispatcher.SendFromOwner(ctx, tx, first, &pb.Envelope{Text: message}, "")
	}
	first.Cause = pb.Cause_CAUSE_BOT
	return delivery.SendShownFrom(ctx, tx, bot.Identity(b), first, message)
}
