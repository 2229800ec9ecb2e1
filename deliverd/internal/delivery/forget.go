package delivery

import (
	"context"
	"database/sql"
	"os"
	"slices"

	"bellteam/deliverd/internal/bot"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// KnownRooms gives the rooms that have a waiting context or an extra seat.
func (d *Dispatcher) KnownRooms(ctx context.Context) ([]string, error) {
	return sqlite.All(ctx, d.Log, sqlite.Column[string],
		`SELECT room_id FROM contexts WHERE envelope IS NOT NULL AND room_id != '' UNION SELECT room_id FROM seat_rooms`)
}

// A roomSeat is an extra seat, as one of its rooms has it.
type roomSeat struct {
	botID, id string
	// isOnlyRoom says that it has no other room.
	isOnlyRoom, wanted bool
	state              seatState
}

// ForgetRoom drops what waits in a room for the bots that are no longer in it, and takes the room from their extra seats.
func (d *Dispatcher) ForgetRoom(ctx context.Context, request *pb.ForgetRoomRequest) error {
	var seats []roomSeat
	roomID, remaining := request.GetRoomId(), request.GetRemainingBotIds()
	err := d.Log.Write(ctx, func(tx *changelog.Tx) error {
		err := tx.Exec(ctx, `DELETE FROM contexts WHERE envelope IS NOT NULL AND room_id = ? AND room_id != ''
			AND bot_id NOT IN (SELECT value FROM json_each(?))`, roomID, string(wire.JSON(remaining).GetText()))
		if err != nil {
			return err
		}
		seats, err = sqlite.All(ctx, tx, func(rows *sql.Rows) (seat roomSeat, err error) {
			err = rows.Scan(&seat.botID, &seat.id, &seat.wanted, &seat.state, &seat.isOnlyRoom)
			return seat, err
		}, `SELECT seats.bot_id, id, wanted, state, (SELECT count(*) = 1 FROM seat_rooms WHERE bot_id = seats.bot_id AND seat_id = id)
			FROM seat_rooms JOIN seats ON id = seat_id WHERE room_id = ?`, roomID)
		seats = slices.DeleteFunc(seats, func(seat roomSeat) bool { return slices.Contains(remaining, seat.botID) })
		for _, seat := range seats {
			if err := d.uncover(ctx, tx, seat, request); err != nil {
				return err
			}
		}
		return err
	})
	for _, seat := range seats {
		if seat.wanted {
			d.WakeSeat(seat.botID, seat.id)
		}
	}
	return err
}

// uncover takes a room from a seat. A seat with no other room stops, and keeps its folder while the room can come back.
func (d *Dispatcher) uncover(ctx context.Context, tx *changelog.Tx, seat roomSeat, request *pb.ForgetRoomRequest) error {
	switch {
	case !seat.isOnlyRoom:
		tx.Changed(bot.ChangeKind, seat.botID)
		return tx.Exec(ctx, `DELETE FROM seat_rooms WHERE bot_id = ? AND room_id = ? AND seat_id = ?`,
			seat.botID, request.GetRoomId(), seat.id)
	case seat.wanted:
		return StopExtraSeat(ctx, tx, seat.botID, seat.id)
	case !request.GetForGood() || seat.state != seatClosed:
		return nil
	}
	if err := os.RemoveAll(d.Root.ExtraSeat(seat.id)); err != nil {
		return err
	}
	return DeleteExtraSeat(ctx, tx, seat.botID, seat.id)
}
