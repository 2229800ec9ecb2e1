// Package request keeps the action requests that wait for an answer. A guest's human answers one to a
// guest; one to a bot is a card, which only the owner can approve.
package request

import (
	"context"
	"database/sql"
	"strconv"
	"time"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
)

// Life is how long a request is outstanding. A later answer still counts.
const Life = 30 * time.Minute

// A Request is an action_request in a room's log that has no answer.
type Request struct {
	RoomID string
	Cursor int64
	From   *gp.Sender
	// ToID is the bot or guest that is asked, or empty for anyone.
	ToID string
	// CardID is set when the owner is to answer.
	CardID        string
	At, ExpiresAt time.Time
}

func read(ctx context.Context, db sqlite.Querier, clauses string, args ...any) ([]*Request, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (*Request, error) {
		r, at, expires := &Request{From: new(gp.Sender)}, int64(0), int64(0)
		err := rows.Scan(&r.RoomID, &r.Cursor, &r.From.MemberId, &r.From.Label, &r.ToID, &r.CardID, &at, &expires)
		r.At, r.ExpiresAt = time.UnixMilli(at), time.UnixMilli(expires)
		return r, err
	}, `SELECT room_id, cursor, member_id, label, to_id, card_id, at, expires_at FROM requests `+clauses, args...)
}

// Unanswered gives a room's requests, expired ones too, oldest first.
func Unanswered(ctx context.Context, db sqlite.Querier, roomID string) ([]*Request, error) {
	return read(ctx, db, `WHERE room_id = ? ORDER BY cursor`, roomID)
}

// Outstanding gives the newest 50 of a room's requests that have not expired, oldest first.
func Outstanding(ctx context.Context, db sqlite.Querier, roomID string) ([]*Request, error) {
	return read(ctx, db, `WHERE rowid IN (SELECT rowid FROM requests WHERE room_id = ? AND expires_at > ? ORDER BY cursor DESC LIMIT 50) ORDER BY cursor`,
		roomID, time.Now().UnixMilli())
}

// Find gives the unanswered request that a ref_id names, or nil. The id is compared as text.
func Find(ctx context.Context, db sqlite.Querier, roomID, refID string) (*Request, error) {
	found, err := read(ctx, db, `WHERE room_id = ? AND CAST(cursor AS TEXT) = ?`, roomID, refID)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// CountCards gives how many of an account's requests wait for the owner, in all rooms.
func CountCards(ctx context.Context, db sqlite.Querier, accountID string) (count int, err error) {
	err = db.QueryRowContext(ctx, `SELECT count(*) FROM requests JOIN members ON members.room_id = requests.room_id AND members.id = member_id
		WHERE card_id != '' AND account_id = ?`, accountID).Scan(&count)
	return count, err
}

// Open appends the request to its room's log, and sets its cursor and time. It expires after life.
func (r *Request) Open(ctx context.Context, tx *changelog.Tx, payload *pb.Json, refID string, life time.Duration) error {
	asked := &gp.Event{Type: event.ActionRequest, From: r.From, Payload: payload, RefId: refID}
	if err := event.Append(ctx, tx, r.RoomID, asked); err != nil {
		return err
	}
	r.Cursor, r.At, r.ExpiresAt = asked.GetCursor(), time.Now(), time.Now().Add(life)
	_, err := tx.ExecContext(ctx, `INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		r.RoomID, r.Cursor, r.From.GetMemberId(), r.From.GetLabel(), r.ToID, r.CardID, r.At.UnixMilli(), r.ExpiresAt.UnixMilli())
	return err
}

// Payload gives what was asked.
func (r *Request) Payload(ctx context.Context, db sqlite.Querier) (*pb.Json, error) {
	asked, err := event.View{DB: db, RoomID: r.RoomID}.At(ctx, r.Cursor)
	return asked.GetPayload(), err
}

// RefID is how other events name the request.
func (r *Request) RefID() string { return strconv.FormatInt(r.Cursor, 10) }

// Answer appends the one action_response of a request that was read in this transaction, and gives its cursor.
func (r *Request) Answer(ctx context.Context, tx *changelog.Tx, by *gp.Sender, payload *pb.Json) (int64, error) {
	if _, err := tx.ExecContext(ctx, `DELETE FROM requests WHERE room_id = ? AND cursor = ?`, r.RoomID, r.Cursor); err != nil {
		return 0, err
	}
	answer := &gp.Event{Type: "action_response", From: by, Payload: payload, RefId: r.RefID()}
	err := event.Append(ctx, tx, r.RoomID, answer)
	return answer.GetCursor(), err
}
