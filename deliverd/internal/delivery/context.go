package delivery

import (
	"context"
	"database/sql"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/prompt"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// A bot gets this much of one room's backlog, newest first.
const (
	maxBacklogPosts = 50
	maxBacklogBytes = 48 << 10
)

// AddContext keeps an envelope for the bot's next delivery. A repeated id adds nothing.
func (d *Dispatcher) AddContext(ctx context.Context, added *pb.AddContextRequest) error {
	// A bot whose file is being mended must miss nothing.
	if _, err := d.Bots.Get(ctx, added.GetBotId()); err != nil && !fault.Is(err, bot.CodeFileInvalid) {
		return err
	}
	return d.Log.Exec(ctx, `INSERT INTO contexts (id, bot_id, room_id, message_id, envelope) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (id) DO NOTHING`,
		added.GetId(), added.GetBotId(), added.GetRoomId(), added.GetMessageId(), sqlite.Proto{Message: added.GetEnvelope()})
}

// takeContexts ties the bot's waiting contexts to this delivery, except those of another seat's rooms.
func (r *record) takeContexts(ctx context.Context, tx *changelog.Tx) error {
	return tx.Exec(ctx, `UPDATE contexts SET delivery_id = ?1 WHERE envelope IS NOT NULL AND bot_id = ?2 AND delivery_id = ''
		AND ?3 = coalesce((SELECT seat_id FROM covered_rooms WHERE bot_id = ?2 AND room_id = contexts.room_id), ?2)`,
		r.GetId(), r.GetBotId(), r.GetSeatId())
}

// attached selects the contexts that go with a delivery, except the one that holds its own message. It marks
// those that fit: the newest of each room, and all that belong to no room.
const attached = `WITH attached AS (
	SELECT position, room_id, room_id = '' OR row_number() OVER newest = 1 OR
		(row_number() OVER newest <= ?4 AND sum(length(envelope)) OVER newest <= ?5) AS fits
	FROM contexts WHERE envelope IS NOT NULL AND bot_id = ?1 AND delivery_id = ?2 AND message_id != ?3
	WINDOW newest AS (PARTITION BY room_id, message_id = '' ORDER BY position DESC)) `

// contexts gives those that go with this delivery, oldest first, and how many posts each room has besides.
func (r *record) contexts(ctx context.Context, db sqlite.Querier) (missed prompt.Missed, err error) {
	args := []any{r.GetBotId(), r.GetId(), r.GetMessageId(), maxBacklogPosts, maxBacklogBytes}
	missed.Messages, err = sqlite.All(ctx, db, sqlite.Message[pb.Envelope],
		attached+`SELECT envelope FROM attached JOIN contexts USING (position) WHERE fits ORDER BY position`, args...)
	if err != nil || len(missed.Messages) == 0 {
		return missed, err
	}
	missed.Cuts, err = sqlite.All(ctx, db, func(rows *sql.Rows) (cut prompt.Cut, err error) {
		err = rows.Scan(&cut.RoomID, &cut.Posts)
		return cut, err
	}, attached+`SELECT room_id, count(*) FROM attached WHERE NOT fits GROUP BY room_id`, args...)
	return missed, err
}

// keptContexts is how many of the newest contexts are remembered after they have been given.
const keptContexts = 10_000

// settleContexts drops the contexts that the CLI got with this delivery, or leaves them for the next.
func (r *record) settleContexts(ctx context.Context, tx *changelog.Tx) error {
	change := `delivery_id = ''`
	if r.isAccepted() {
		change = `envelope = NULL`
	}
	// A context that has been given stays only so that its repeat is ignored, and a repeat comes soon.
	err := tx.Exec(ctx, `DELETE FROM contexts WHERE envelope IS NULL AND position < (SELECT max(position) FROM contexts) - ?`,
		keptContexts)
	if err != nil {
		return err
	}
	return tx.Exec(ctx, `UPDATE contexts SET `+change+` WHERE envelope IS NOT NULL AND bot_id = ? AND delivery_id = ?`,
		r.GetBotId(), r.GetId())
}
