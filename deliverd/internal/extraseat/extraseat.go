// Package extraseat serves ExtraSeatService. It stores which seats are wanted, and their lanes do the rest.
package extraseat

import (
	"cmp"
	"context"
	"database/sql"
	"os"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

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
	pb.UnimplementedExtraSeatServiceServer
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
	return sqlite.All(ctx, db, func(rows *sql.Rows) (*pb.ExtraSeat, error) {
		seat, failure := new(pb.ExtraSeat), new(pb.Fault)
		var rooms string
		var wanted, online, launched bool
		var activeAt int64
		err := rows.Scan(&seat.Id, &rooms, &wanted, &online, &launched, &seat.Working, &activeAt, sqlite.Proto{Message: failure})
		seat.RoomIds, seat.Folder, seat.ActiveAt = strings.Fields(rooms), s.Bots.Root.ExtraSeat(seat.GetId()), timestamppb.New(time.UnixMilli(activeAt))
		switch {
		case wanted && online:
			seat.State = pb.SeatState_SEAT_STATE_RUNNING
		case wanted:
			seat.State = pb.SeatState_SEAT_STATE_STARTING
		case launched:
			seat.State = pb.SeatState_SEAT_STATE_STOPPING
		case failure.GetCode() == "":
			seat.State = pb.SeatState_SEAT_STATE_STOPPED
		default:
			seat.State, seat.Reason, seat.ReasonMessage = pb.SeatState_SEAT_STATE_FAILED, failure.GetCode(), failure.GetMessage()
		}
		return seat, err
	}, `SELECT id, (SELECT group_concat(room_id, ' ' ORDER BY room_id) FROM seat_rooms WHERE bot_id = ?1 AND seat_id = seats.id),
		wanted, online, launch_id != '', turn_started_at IS NOT NULL, active_at, failure
		FROM seats WHERE bot_id = ?1 AND id != ?1 ORDER BY rowid`, botID)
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
	return nil, fault.NotFound("SEAT_NOT_FOUND", "This bot has no extra seat %.100q. Those that run: %s.", seatID, cmp.Or(strings.Join(running, ", "), "none"))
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
		tx.Changed(bot.ChangeKind, botID)
		if _, err = tx.ExecContext(ctx, `UPDATE seats SET wanted = 0 WHERE id = ? AND bot_id = ?`, seatID, botID); err == nil {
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
		tx.Changed(bot.ChangeKind, botID)
		if _, err := tx.ExecContext(ctx, `DELETE FROM seat_rooms WHERE bot_id = ? AND seat_id = ?`, botID, seatID); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM seats WHERE id = ?`, seatID)
		return err
	})
}

func (s Service) requireStopped(ctx context.Context, db sqlite.Querier, botID, seatID string) error {
	seat, err := s.find(ctx, db, botID, seatID)
	if err == nil && (!isOff(seat) || seat.GetState() == pb.SeatState_SEAT_STATE_STOPPING) {
		return fault.Conflict("SEAT_RUNNING", "This seat still runs. Stop it first.")
	}
	return err
}

// ResolveSeat takes an id that no seat has for that of a bot which has never been launched.
func (s Service) ResolveSeat(ctx context.Context, request *pb.ResolveSeatRequest) (*pb.ResolveSeatResponse, error) {
	response := new(pb.ResolveSeatResponse)
	err := s.Log.QueryRowContext(ctx, `SELECT coalesce((SELECT bot_id FROM seats WHERE id = ?1), ?1)`, request.GetSeatId()).Scan(&response.BotId)
	if err == nil {
		_, err = s.Bots.Get(ctx, response.GetBotId())
	}
	return response, err
}
