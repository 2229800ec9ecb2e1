package delivery

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/notice"
	"bellteam/deliverd/internal/timeline"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// ExtraSeats gives a bot's extra seats, also those that have stopped, without their folders.
func ExtraSeats(ctx context.Context, db sqlite.Querier, botID string) ([]*pb.ExtraSeat, error) {
	return sqlite.All(ctx, db, scanExtraSeat, `SELECT id, state, wanted, active_at, failure,
		(SELECT group_concat(room_id, ' ' ORDER BY room_id) FROM seat_rooms WHERE bot_id = ?1 AND seat_id = seats.id)
		FROM seats WHERE bot_id = ?1 AND id != ?1 ORDER BY rowid`, botID)
}

func scanExtraSeat(rows *sql.Rows) (*pb.ExtraSeat, error) {
	var (
		id, rooms string
		state     seatState
		wanted    bool
		activeAt  int64
		failure   = new(pb.Fault)
	)
	err := rows.Scan(&id, &state, &wanted, &activeAt, sqlite.Proto{Message: failure}, &rooms)
	seat := &pb.ExtraSeat{
		Id: id, RoomIds: strings.Fields(rooms), Working: state == seatWorking, ActiveAt: timestamppb.New(time.UnixMilli(activeAt)),
	}
	switch {
	case wanted && (state == seatClosed || state == seatLaunching):
		seat.State = pb.SeatState_SEAT_STATE_STARTING
	case wanted:
		seat.State = pb.SeatState_SEAT_STATE_RUNNING
	case state != seatClosed:
		seat.State = pb.SeatState_SEAT_STATE_STOPPING
	case failure.GetCode() == "":
		seat.State = pb.SeatState_SEAT_STATE_STOPPED
	default:
		seat.State, seat.Reason, seat.ReasonMessage = pb.SeatState_SEAT_STATE_FAILED, failure.GetCode(), failure.GetMessage()
	}
	return seat, err
}

// RoomsOfSeat gives the rooms that an extra seat covers while it runs.
func RoomsOfSeat(ctx context.Context, db sqlite.Querier, botID, seatID string) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string],
		`SELECT room_id FROM seat_rooms WHERE bot_id = ? AND seat_id = ?`, botID, seatID)
}

// StartExtraSeat saves that a seat should run, and cover these rooms. The caller wakes its lane.
func StartExtraSeat(ctx context.Context, tx *changelog.Tx, botID, id string, rooms []string) error {
	tx.Changed(bot.ChangeKind, botID)
	newest, err := timeline.End(ctx, tx)
	if err != nil {
		return err
	}
	err = tx.Exec(ctx, `INSERT INTO seats (id, bot_id, wanted, active_at, items_through) VALUES (?1, ?2, 1, ?3, ?4)
		ON CONFLICT (id) DO UPDATE SET items_through = iif(wanted, items_through, ?4), wanted = 1, active_at = ?3, failure = x''`,
		id, botID, time.Now().UnixMilli(), newest)
	for _, room := range rooms {
		if err == nil {
			err = tx.Exec(ctx, `INSERT OR IGNORE INTO seat_rooms (bot_id, room_id, seat_id) VALUES (?, ?, ?)`, botID, room, id)
		}
	}
	return err
}

// StopExtraSeat saves that a seat should stop after its turn. The caller wakes its lane.
func StopExtraSeat(ctx context.Context, tx *changelog.Tx, botID, seatID string) error {
	tx.Changed(bot.ChangeKind, botID)
	return tx.Exec(ctx, `UPDATE seats SET wanted = 0 WHERE id = ? AND bot_id = ?`, seatID, botID)
}

// DeleteExtraSeat forgets a seat that has stopped.
func DeleteExtraSeat(ctx context.Context, tx *changelog.Tx, botID, seatID string) error {
	if err := notice.Resolve(ctx, tx, toolsTopic(seatID)); err != nil {
		return err
	}
	tx.Changed(bot.ChangeKind, botID)
	if err := tx.Exec(ctx, `DELETE FROM seat_rooms WHERE bot_id = ? AND seat_id = ?`, botID, seatID); err != nil {
		return err
	}
	return tx.Exec(ctx, `DELETE FROM seats WHERE id = ?`, seatID)
}
