package delivery

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"bellteam/deliverd/internal/driver"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// exited is why an extra seat fails when its CLI ends by itself.
var exited = &pb.Fault{Code: driver.CodeExited, Message: "The seat's CLI ended by itself. Its rooms are back with the main seat."}

func (l *lane) isExtra() bool { return l.seatID != l.botID }

// seatFor chooses a delivery's seat: the extra one that it names or that covers its room, else the main one.
func seatFor(ctx context.Context, db sqlite.Querier, d *pb.Delivery) (id string, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce((SELECT seat_id FROM covered_rooms WHERE bot_id = ?1 AND (seat_id = ?2 OR room_id = ?3)), ?1)`,
		d.GetBotId(), d.GetSeatId(), d.GetRoomId()).Scan(&id)
	return id, err
}

// SeatIn gives the seat of a bot that is at work on a room's post, or else the one that would get it.
func (d *Dispatcher) SeatIn(ctx context.Context, botID, roomID string) (string, error) {
	running, err := readRecords(ctx, d.Log, openDeliveries+`
		AND bot_id = ? AND room_id = ? AND state = 'running' ORDER BY position LIMIT 1`, botID, roomID)
	switch {
	case err != nil:
		return "", err
	case len(running) > 0:
		return running[0].GetSeatId(), nil
	}
	return seatFor(ctx, d.Log, &pb.Delivery{BotId: botID, RoomId: roomID})
}

// tendExtra starts and stops an extra seat, and says whether it had to do anything. Unlike a main
// seat, it runs exactly while it is wanted. occupant is nil while the bot's file is broken.
func (l *lane) tendExtra(ctx context.Context, seat seatRow, occupant *pb.Bot, open []*record, idle bool) (acted bool, err error) {
	current, left := l.current.Load(), time.Until(seat.activeAt.Add(l.ExtraIdle))
	switch {
	case !seat.wanted && slices.ContainsFunc(open, func(r *record) bool { return !r.isClaimed() }):
		return true, l.handBack(ctx)
	case !idle:
		return false, nil
	case !seat.wanted:
		return current != nil, l.retire(ctx)
	case len(open) > 0 || l.ExtraIdle <= 0:
	case left > 0:
		l.lookAgainIn(left)
	case current != nil && current.isBusy(ctx):
		return true, l.saveSeat(ctx, `active_at = ?`, time.Now().UnixMilli())
	default:
		slog.Info("stopping an idle extra seat", "seat", l.seatID)
		return true, l.giveUp(ctx, nil)
	}
	if current != nil || occupant == nil || l.Launcher.Hold(ctx, l.botID) != nil {
		return false, nil
	}
	err = l.launch(ctx, occupant)
	if refusal, refused := fault.As(err); refused {
		err = l.giveUp(ctx, refusal.Proto())
	}
	return true, err
}

// giveUp has an extra seat stop, as failed if there is a reason.
func (l *lane) giveUp(ctx context.Context, reason *pb.Fault) error {
	return l.Log.Write(ctx, func(tx *changelog.Tx) error {
		if reason != nil {
			if err := l.setSeat(ctx, tx, `failure = iif(wanted, ?, failure)`, sqlite.Proto{Message: reason}); err != nil {
				return err
			}
		}
		return StopExtraSeat(ctx, tx, l.botID, l.seatID)
	})
}

// retireEnded settles a CLI that has ended by itself. An extra seat fails then, since launching it
// again could go on for ever. One that ended with the server, or with a Stop, is only launched anew.
func (l *lane) retireEnded(ctx context.Context, ended *session) error {
	if l.isExtra() && !ended.adopted && !ended.wasStopped && !l.draining.Load() {
		if err := l.giveUp(ctx, exited); err != nil {
			return err
		}
	}
	return l.retire(ctx)
}

// handBack gives the main seat what a stopping seat has not begun.
func (l *lane) handBack(ctx context.Context) error {
	defer l.Wake(l.botID)
	return l.Log.Exec(ctx, `UPDATE deliveries SET seat_id = bot_id WHERE ended_at IS NULL AND seat_id = ? AND launch_id = ''`, l.seatID)
}
