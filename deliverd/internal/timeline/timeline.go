// Package timeline stores what a bot's chat shows.
package timeline

import (
	"context"
	"database/sql"
	"slices"

	"bellteam/internal/rpc"
	"bellteam/internal/timeline/search"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/timeline/paging"
	pb "bellteam/proto/bellteam/v1"
)

// CodeNotFound is the fault for an id that a timeline does not have.
const CodeNotFound = paging.CodeNotFound

// Add appends an item to a bot's timeline and announces it. The item must not be modified afterwards.
func Add(ctx context.Context, tx *changelog.Tx, botID string, item *pb.Item) error {
	if item.GetAt() == nil {
		item.At = timestamppb.Now()
	}
	if item.GetDelivery() == pb.DeliveryState_DELIVERY_STATE_UNSPECIFIED {
		item.Delivery = pb.DeliveryState_DELIVERY_STATE_DELIVERED
	}
	err := tx.QueryRowContext(ctx, `INSERT INTO items (bot_id, id, for_owner, item) VALUES (?, ?, ?, ?) RETURNING sequence`,
		botID, item.GetId(), isForOwner(item), sqlite.Proto{Message: item}).Scan(&item.Sequence)
	announce(tx, &pb.BotItem{BotId: botID, Item: item, Created: true})
	if isForOwner(item) {
		alert := changelog.AlertOf(item)
		alert.SenderId = botID
		tx.Alert(alert)
	}
	return err
}

// Import appends an item from the past, unless the timeline has it. It is no news, so nobody is told.
func Import(ctx context.Context, tx *changelog.Tx, botID string, item *pb.Item) (added bool, err error) {
	return sqlite.Changed(tx.ExecContext(ctx,
		`INSERT INTO items (bot_id, id, for_owner, item) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		botID, item.GetId(), isForOwner(item), sqlite.Proto{Message: item}))
}

func isForOwner(item *pb.Item) bool {
	return item.GetDirection() == pb.Direction_DIRECTION_INCOMING && item.GetKind() != pb.ItemKind_ITEM_KIND_INTERIM
}

// Update edits the item with this id, in each timeline that has it, and announces it.
func Update(ctx context.Context, tx *changelog.Tx, id string, edit func(*pb.Item)) error {
	copies, err := sqlite.All(ctx, tx, func(rows *sql.Rows) (*pb.BotItem, error) {
		found := &pb.BotItem{Item: new(pb.Item)}
		return found, rows.Scan(&found.BotId, sqlite.Proto{Message: found.GetItem()}, &found.Item.Sequence)
	}, `SELECT bot_id, item, sequence FROM items WHERE id = ?`, id)
	if err != nil {
		return err
	}
	for _, found := range copies {
		edit(found.GetItem())
		err := tx.Exec(ctx, `UPDATE items SET item = ? WHERE sequence = ?`,
			sqlite.Proto{Message: found.GetItem()}, found.GetItem().GetSequence())
		if err != nil {
			return err
		}
		announce(tx, found)
	}
	return nil
}

func announce(tx *changelog.Tx, item *pb.BotItem) {
	tx.Announce(&pb.Change{Change: &pb.Change_BotItem{BotItem: item}})
}

// Of gives a bot's timeline, for reading.
func Of(db sqlite.Querier, botID string) paging.Timeline {
	return paging.Timeline{DB: db, Column: "bot_id", ID: botID}
}

func Get(ctx context.Context, db sqlite.Querier, botID, id string) (*pb.Item, error) {
	return Of(db, botID).Get(ctx, id)
}

// Latest gives a bot's newest items, oldest first.
func Latest(ctx context.Context, db sqlite.Querier, botID string, limit int) ([]*pb.Item, error) {
	return Of(db, botID).Latest(ctx, limit)
}

// End gives the sequence number of the newest item of any timeline.
func End(ctx context.Context, db sqlite.Querier) (int64, error) {
	return sqlite.One[int64](ctx, db, `SELECT coalesce(max(sequence), 0) FROM items`)
}

// MarkForOwner has an item that shows a failure make its chat unread, as an answer does.
func MarkForOwner(ctx context.Context, tx *changelog.Tx, botID, id string) error {
	tx.Changed(pb.ChangeKind_CHANGE_KIND_BOTS, botID)
	return tx.Exec(ctx, `UPDATE items SET for_owner = 1 WHERE id = ? AND bot_id = ?`, id, botID)
}

// HasMessageForOwner reports whether a bot has written to the owner after the item with this sequence number.
func HasMessageForOwner(ctx context.Context, db sqlite.Querier, botID string, after int64) (bool, error) {
	items, err := sqlite.All(ctx, db, sqlite.Message[pb.Item],
		`SELECT item FROM items INDEXED BY items_for_owner WHERE bot_id = ? AND for_owner AND sequence > ?`, botID, after)
	isMessage := func(item *pb.Item) bool { return item.GetKind() == pb.ItemKind_ITEM_KIND_MESSAGE && isForOwner(item) }
	return slices.ContainsFunc(items, isMessage), err
}

// LastForOwner gives the id of the bot's newest answer, card or failure, or "".
func LastForOwner(ctx context.Context, db sqlite.Querier, botID string) (string, error) {
	return sqlite.First(sqlite.All(ctx, db, sqlite.Column[string],
		`SELECT id FROM items INDEXED BY items_for_owner WHERE bot_id = ? AND for_owner ORDER BY sequence DESC LIMIT 1`, botID))
}

// History is all the bots' chats, for search. A bot may search only its own.
func History(log *changelog.Log) search.History {
	return search.History{
		Log: log, Kind: pb.ChangeKind_CHANGE_KIND_BOTS, Query: `SELECT sequence AS position, bot_id AS conversation, item FROM items`,
		OpenTo: func(ctx context.Context) ([]string, error) { return []string{rpc.PrincipalOf(ctx).BotID}, nil },
	}
}
