// Package signal serves SignalService: the posts that mention the owner.
package signal

import (
	"context"
	"database/sql"

	"bellteam/internal/content/text"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
)

const (
	pageSize = 100
	maxText  = 500
)

// Service serves SignalService.
type Service struct {
	pb.UnimplementedSignalServiceServer
	Log *changelog.Log
}

// ListSignals gives the newest signals.
func (s Service) ListSignals(ctx context.Context, request *pb.ListSignalsRequest) (*pb.ListSignalsResponse, error) {
	which := `true`
	if request.GetUnread() {
		which = `NOT read`
	}
	signals, err := sqlite.All(ctx, s.Log, scan, `SELECT body, read FROM signals CROSS JOIN events ON events.id = post_id
		WHERE `+which+` AND signals.room_id NOT IN (SELECT id FROM rooms WHERE deleted_at IS NOT NULL)
		ORDER BY signals.position DESC LIMIT ?`, pageSize)
	return &pb.ListSignalsResponse{Signals: signals}, err
}

func scan(rows *sql.Rows) (*pb.Signal, error) {
	post, read := new(pb.Item), false
	err := rows.Scan(sqlite.Proto{Message: post}, &read)
	return &pb.Signal{
		Id: post.GetId(), RoomId: event.RoomOf(post), RoomName: post.GetPost().GetRoom().GetName(),
		Sender: post.GetSender(), Message: text.Cut(post.GetMessage(), maxText), At: post.GetAt(), Read: read,
	}, err
}

// MarkSignalsRead takes signals out of the inbox.
func (s Service) MarkSignalsRead(ctx context.Context, request *pb.MarkSignalsReadRequest) (*pb.MarkSignalsReadResponse, error) {
	if len(request.GetIds()) > pageSize {
		return nil, fault.Invalid("SIGNAL_IDS_INVALID", "ids has %d signals; the limit is %d.", len(request.GetIds()), pageSize)
	}
	return new(pb.MarkSignalsReadResponse), s.Log.Write(ctx, func(tx *changelog.Tx) error {
		for _, id := range request.GetIds() {
			if _, err := tx.ExecContext(ctx, `UPDATE signals SET read = 1 WHERE post_id = ?`, id); err != nil {
				return err
			}
			tx.Changed(event.SignalChangeKind, "")
		}
		return nil
	})
}
