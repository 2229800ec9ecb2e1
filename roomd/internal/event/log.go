// Package event stores each room as one ordered log of typed events. Posts and cards are the events that
// the room's timeline shows.
package event

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// ChangeKind names a change of a room in the change log.
const ChangeKind = pb.ChangeKind_CHANGE_KIND_ROOMS

// The types of event.
const (
	typePost         = "post"
	typeMemberJoined = "member_joined"
	typeMemberLeft   = "member_left"
)

type entry struct {
	id, kind, senderID string
	body               proto.Message
}

// add appends an event to a room's log and gives its cursor.
func add(ctx context.Context, tx *changelog.Tx, roomID string, e entry) (cursor int64, err error) {
	err = tx.QueryRowContext(ctx, `INSERT INTO events (room_id, cursor, id, type, sender_id, at, unrouted, body)
		VALUES (?1, (SELECT coalesce(max(cursor), 0) + 1 FROM events WHERE room_id = ?1), ?2, ?3, ?4, ?5, ?6, ?7) RETURNING cursor`,
		roomID, e.id, e.kind, e.senderID, time.Now().UnixMilli(), e.kind == typePost, sqlite.Proto{Message: e.body}).Scan(&cursor)
	return cursor, err
}
