// Package extraseat serves ExtraSeatService. It says which seats should run, and their lanes do the rest.
package extraseat

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/delivery"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// Service serves ExtraSeatService.
type Service struct {
	Log        *changelog.Log
	Bots       *bot.Store
	Dispatcher *delivery.Dispatcher
}

// ListExtraSeats gives a bot's extra seats, also those that have stopped.
func (s Service) ListExtraSeats(ctx context.Context, request *pb.ListExtraSeatsRequest) (*pb.ListExtraSeatsResponse, error) {
	if _, err := s.Bots.Get(ctx, request.GetBotId()); err != nil {
		return nil, err
	}
	seats, err := s.list(ctx, s.Log, request.GetBotId())
	return &pb.ListExtraSeatsResponse{Seats: seats}, err
}

func (s Service) list(ctx context.Context, db sqlite.Querier, botID string) ([]*pb.ExtraSeat, error) {
	seats, err := delivery.ExtraSeats(ctx, db, botID)
	for _, seat := range seats {
		seat.Folder = s.Bots.Root.ExtraSeat(seat.GetId())
	}
	return seats, err
}

// DeleteFolders deletes those of a bot's extra seats.
func (s Service) DeleteFolders(ctx context.Context, tx *changelog.Tx, botID string) error {
	seats, err := s.list(ctx, tx, botID)
	for _, seat := range seats {
		err = cmp.Or(err, os.RemoveAll(seat.GetFolder()))
	}
	return err
}

func (s Service) find(ctx context.Context, db sqlite.Querier, botID, seatID string) (*pb.ExtraSeat, error) {
	seats, err := s.list(ctx, db, botID)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(seats, func(seat *pb.ExtraSeat) bool { return seat.GetId() == seatID }); i >= 0 {
		return seats[i], nil
	}
	var running []string
	for _, seat := range slices.DeleteFunc(seats, isOff) {
		running = append(running, seat.GetId()+" ("+strings.Join(seat.GetRoomIds(), ", ")+")")
	}
	return nil, fault.NotFound("SEAT_NOT_FOUND",
		"This bot has no extra seat %.100q. Those that run: %s.", seatID, cmp.Or(strings.Join(running, ", "), "none"))
}

// isOff is true for a seat that covers no room now.
func isOff(seat *pb.ExtraSeat) bool {
	return seat.GetState() != pb.SeatState_SEAT_STATE_STARTING && seat.GetState() != pb.SeatState_SEAT_STATE_RUNNING
}

// StopExtraSeat stops a seat, unless it is off already.
func (s Service) StopExtraSeat(ctx context.Context, request *pb.StopExtraSeatRequest) (*pb.StopExtraSeatResponse, error) {
	caller := rpc.PrincipalOf(ctx)
	botID, seatID := request.GetBotId(), cmp.Or(request.GetSeatId(), caller.SeatID)
	if _, err := s.Bots.Get(ctx, botID); err != nil {
		return nil, err
	}
	response := new(pb.StopExtraSeatResponse)
	err := s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if err = delivery.StopExtraSeat(ctx, tx, botID, seatID); err == nil {
			response.Seat, err = s.find(ctx, tx, botID, seatID)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Dispatcher.WakeSeat(botID, seatID)
	if !caller.IsBot() {
		// This fails where the lane has closed the CLI meanwhile. Otherwise the seat stops when its turn ends.
		_ = s.Dispatcher.Interrupt(ctx, seatID)
	}
	return response, nil
}

// RemoveExtraSeat deletes the folder first, so that a failure leaves a seat to try again with.
func (s Service) RemoveExtraSeat(ctx context.Context, request *pb.RemoveExtraSeatRequest) (*pb.RemoveExtraSeatResponse, error) {
	botID, seatID := request.GetBotId(), request.GetSeatId()
	if _, err := s.Bots.Get(ctx, botID); err != nil {
		return nil, err
	}
	if err := s.requireStopped(ctx, s.Log, botID, seatID); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(s.Bots.Root.ExtraSeat(seatID)); err != nil {
		return nil, fault.Conflict("SEAT_FOLDER_STUCK", "The seat's folder cannot be deleted: %v.", err)
	}
	return &pb.RemoveExtraSeatResponse{}, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		if err := s.requireStopped(ctx, tx, botID, seatID); err != nil {
			return err
		}
		return delivery.DeleteExtraSeat(ctx, tx, botID, seatID)
	})
}

func (s Service) requireStopped(ctx context.Context, db sqlite.Querier, botID, seatID string) error {
	seat, err := s.find(ctx, db, botID, seatID)
	if err == nil && (!isOff(seat) || seat.GetState() == pb.SeatState_SEAT_STATE_STOPPING) {
		return fault.Conflict("SEAT_RUNNING", "This seat still runs. Stop it first.")
	}
	return err
}

// ResolveSeat says whose seat calls, once the caller has proved that it is that seat, or the owner.
func (s Service) ResolveSeat(ctx context.Context, request *pb.ResolveSeatRequest) (*pb.ResolveSeatResponse, error) {
	proven, err := delivery.IsSeatsToken(ctx, s.Log, request.GetSeatId(), request.GetToken())
	if err != nil {
		return nil, err
	}
	if !proven && !request.GetByOwner() {
		return nil, fault.NotFound("BOT_NOT_FOUND", "No running seat has that id and token.")
	}
	botID, err := delivery.BotOfSeat(ctx, s.Log, request.GetSeatId())
	if err == nil {
		_, err = s.Bots.Get(ctx, botID)
	}
	if err == nil {
		s.Dispatcher.ToolsReached(ctx, request.GetSeatId())
	}
	return &pb.ResolveSeatResponse{BotId: botID}, err
}
