package delivery

import (
	"context"

	"bellteam/internal/changelog"
	"bellteam/internal/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// AddContext keeps an envelope for the bot's next delivery. A repeated id adds nothing.
func (d *Dispatcher) AddContext(ctx context.Context, id, botID string, envelope *pb.Envelope) error {
	if _, err := d.Bots.Get(ctx, botID); err != nil {
		return err
	}
	return d.Log.Write(ctx, func(tx *changelog.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO contexts (id, bot_id, envelope) VALUES (?, ?, ?) ON CONFLICT (id) DO NOTHING`,
			id, botID, sqlite.Proto{Message: envelope})
		return err
	})
}

// takeContexts ties the bot's waiting contexts to this delivery.
func (r *record) takeContexts(ctx context.Context, tx *changelog.Tx) error {
	_, err := tx.ExecContext(ctx, `UPDATE contexts SET delivery_id = ? WHERE envelope IS NOT NULL AND bot_id = ? AND delivery_id = ''`,
		r.GetId(), r.GetBotId())
	return err
}

// contexts gives those that ride this delivery, oldest first.
func (r *record) contexts(ctx context.Context, db sqlite.Querier) ([]*pb.Envelope, error) {
	return sqlite.All(ctx, db, sqlite.Message[pb.Envelope], `SELECT envelope FROM contexts
		WHERE envelope IS NOT NULL AND bot_id = ? AND delivery_id = ? ORDER BY position`, r.GetBotId(), r.GetId())
}

// settleContexts drops the contexts that the CLI got with this delivery, or leaves them for the next.
func (r *record) settleContexts(ctx context.Context, tx *changelog.Tx) error {
	change := `delivery_id = ''`
	if r.isAccepted() {
		change = `envelope = NULL`
	}
	_, err := tx.ExecContext(ctx, `UPDATE contexts SET `+change+` WHERE envelope IS NOT NULL AND bot_id = ? AND delivery_id = ?`,
		r.GetBotId(), r.GetId())
	return err
}
