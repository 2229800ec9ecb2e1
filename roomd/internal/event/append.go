package event

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

// LogChangeKind names, in the change log, a new event that the room's timeline does not show.
const LogChangeKind = pb.ChangeKind_CHANGE_KIND_ROOM_LOG

// GuestsRoomPrefix begins the id of each room that a guest has opened.
const GuestsRoomPrefix = "qs-"

// IsGuestsRoom tells such a room, whose talk is no news to the owner, from one of the owner's.
func IsGuestsRoom(roomID string) bool { return strings.HasPrefix(roomID, GuestsRoomPrefix) }

// System is the sender of what the server itself says in a room.
func System() *gp.Sender { return &gp.Sender{MemberId: "system", Label: "system"} }

// Append adds an event that guests read as it is, and sets its cursor.
func Append(ctx context.Context, tx *changelog.Tx, roomID string, e *gp.Event) (err error) {
	tx.Changed(LogChangeKind, roomID)
	e.Cursor, err = add(ctx, tx, roomID, entry{id: uuid.NewString(), kind: e.GetType(), senderID: e.GetFrom().GetMemberId(), body: e})
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE events SET for_guests = 1 WHERE room_id = ? AND cursor = ?`, roomID, e.GetCursor())
	}
	return err
}

// End gives the cursor of a room's newest event.
func End(ctx context.Context, db sqlite.Querier, roomID string) (cursor int64, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce(max(cursor), 0) FROM events WHERE room_id = ?`, roomID).Scan(&cursor)
	return cursor, err
}
