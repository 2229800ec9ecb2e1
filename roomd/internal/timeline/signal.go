package timeline

import (
	"context"
	"database/sql"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	rp "bellteam/proto/bellteam/room/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/room"
)

const (
	signalChangeKind = pb.ChangeKind_CHANGE_KIND_SIGNALS
	signalPage       = 100
	maxSignalText    = 500
)

// addSignal puts a post that mentions the owner in the inbox, with a push.
func addSignal(ctx context.Context, tx *changelog.Tx, post *pb.Item) error {
	alert := changelog.AlertOf(post)
	alert.Kind = pb.AlertKind_ALERT_KIND_MENTION
	tx.Alert(alert)
	tx.Changed(signalChangeKind, "")
	return tx.Exec(ctx, `INSERT INTO signals (post_id, room_id) VALUES (?, ?)`, post.GetId(), RoomOf(post))
}

// Signals serves SignalService: the posts that mention the owner.
type Signals struct {
	Log   *changelog.Log
	Rooms *room.Store
}

func (s Signals) ListSignals(ctx context.Context, request *pb.ListSignalsRequest) (*pb.ListSignalsResponse, error) {
	which := `true`
	if request.GetUnread() {
		which = `NOT read`
	}
	signals, err := sqlite.All(ctx, s.Log, scanSignal, `SELECT body, snapshot, read FROM signals CROSS JOIN items ON items.id = post_id
		WHERE `+which+` AND signals.room_id NOT IN (SELECT id FROM rooms WHERE deleted_at IS NOT NULL)
		ORDER BY signals.position DESC LIMIT ?`, signalPage)
	for _, signal := range signals {
		if signal.GetRoomName() != "" {
			continue
		}
		// A post does not carry a name that an account wrote.
		if r, err := s.Rooms.Get(ctx, signal.GetRoomId()); err == nil {
			signal.RoomName = r.Profile.GetName()
		}
	}
	return &pb.ListSignalsResponse{Signals: signals}, err
}

func scanSignal(rows *sql.Rows) (*pb.Signal, error) {
	e, snapshot, isRead := new(rp.Event), new(pb.RoomSnapshot), false
	err := rows.Scan(sqlite.Proto{Message: e}, sqlite.Proto{Message: snapshot}, &isRead)
	post := itemOf(e)
	return &pb.Signal{
		Id: post.GetId(), RoomId: snapshot.GetId(), RoomName: snapshot.GetName(),
		Sender: post.GetSender(), Message: text.Cut(post.GetMessage(), maxSignalText), At: post.GetAt(), Read: isRead,
	}, err
}

func (s Signals) MarkSignalsRead(ctx context.Context, request *pb.MarkSignalsReadRequest) (*pb.MarkSignalsReadResponse, error) {
	if len(request.GetIds()) > signalPage {
		return nil, fault.Invalid("SIGNAL_IDS_INVALID", "ids has %d signals; the limit is %d.", len(request.GetIds()), signalPage)
	}
	return new(pb.MarkSignalsReadResponse), s.Log.Write(ctx, func(tx *changelog.Tx) error {
		for _, id := range request.GetIds() {
			if err := tx.Exec(ctx, `UPDATE signals SET read = 1 WHERE post_id = ?`, id); err != nil {
				return err
			}
			tx.Changed(signalChangeKind, "")
		}
		return nil
	})
}
