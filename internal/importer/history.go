package importer

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// batchSize is how many items share a transaction, and so a sync.
const batchSize = 20_000

const historySchema = `
CREATE TABLE items (holder TEXT, id TEXT, at INTEGER, item BLOB, UNIQUE (id, holder));
CREATE INDEX items_by_time ON items (at);
CREATE TABLE states (id TEXT, key TEXT, value TEXT, line INTEGER, PRIMARY KEY (id, key)) WITHOUT ROWID`

// A History puts a log's items in order of time, and joins each with the states that later lines gave
// it. It does so in a scratch database, so that memory does not grow with the log.
type History struct {
	im                *Import
	name              string
	db                *sql.DB
	addItem, setState *sql.Stmt
	last              *timestamppb.Timestamp
}

// States are the last values that a log has for an item, by key.
type States map[string]string

// openScratch opens a database that nobody will miss after a crash.
func openScratch(path string) (*sql.DB, error) {
	const options = "_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)&_pragma=cache_size(-16384)"
	db, err := sql.Open("sqlite", sqlite.Address(path, options))
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// NewHistory begins the history of the log with that name. There can be one at a time.
func (im *Import) NewHistory(name string) (h *History, err error) {
	h = &History{im: im, name: name, last: new(timestamppb.Timestamp)}
	if h.db, err = openScratch(h.path()); err != nil {
		return nil, err
	}
	// The transaction is never committed: the one connection reads what it has written.
	if _, err = h.db.Exec(historySchema + `; BEGIN`); err == nil {
		h.addItem, err = h.db.Prepare(`INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?)`)
	}
	if err == nil {
		h.setState, err = h.db.Prepare(`REPLACE INTO states VALUES (?, ?, ?, ?)`)
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *History) path() string { return filepath.Join(h.im.Root.Importing(), "history.db") }

// Close throws the scratch database away.
func (h *History) Close() error { return errors.Join(h.db.Close(), os.Remove(h.path())) }

// Add puts an item in a holder's timeline. One without a time takes that of the one before.
func (h *History) Add(at Place, holder string, item *pb.Item) error {
	if item.GetId() == "" {
		h.im.Skip(at, "the record has no id")
		return nil
	}
	item.At = cmp.Or(item.GetAt(), h.last)
	h.last = item.GetAt()
	added, err := sqlite.Changed(h.addItem.Exec(holder, item.GetId(), item.GetAt().AsTime().UnixMilli(), sqlite.Proto{Message: item}))
	if !added && err == nil {
		h.im.Skip(at, "an earlier record has the same id")
	}
	return err
}

// Set gives the item with that id a state, whether it comes earlier in the log or later.
func (h *History) Set(at Place, id, key, value string) error {
	// json_group_object cuts a key at a NUL, which could make two alike.
	_, err := h.setState.Exec(id, strings.ReplaceAll(key, "\x00", "\uFFFD"), value, at.Line)
	return err
}

// A Saver stores an item, and reports whether it was new.
type Saver func(ctx context.Context, tx *changelog.Tx, holder string, item *pb.Item, states States) (added bool, err error)

// Save gives each item to save, oldest first, and in the log's order where times tie.
func (h *History) Save(ctx context.Context, log *changelog.Log, save Saver) error {
	if err := h.skipOrphans(ctx); err != nil {
		return err
	}
	rows, err := h.db.Query(`SELECT holder, item, (SELECT json_group_object(key, value) FROM states WHERE states.id = items.id)
		FROM items INDEXED BY items_by_time ORDER BY at, rowid`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for done, more, work := 0, rows.Next(), "Saving "+h.name; more; {
		err := log.Write(ctx, func(tx *changelog.Tx) error {
			for end := done + batchSize; more && done < end; done, more = done+1, rows.Next() {
				h.im.Advance(work, done)
				if err := h.saveRow(ctx, tx, rows, save); err != nil {
					return err
				}
			}
			return nil
		})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (h *History) saveRow(ctx context.Context, tx *changelog.Tx, rows *sql.Rows, save Saver) error {
	var holder string
	var encoded []byte
	item, states := new(pb.Item), States{}
	if err := rows.Scan(&holder, sqlite.Proto{Message: item}, &encoded); err != nil {
		return err
	}
	if err := json.Unmarshal(encoded, &states); err != nil {
		return err
	}
	added, err := save(ctx, tx, holder, item, states)
	// A message between two bots is in both timelines, and counts once.
	if added && item.GetCard() == nil && (item.GetDirection() != pb.Direction_DIRECTION_RECEIVED || !h.im.Has(Bots, item.GetPeer())) {
		h.im.Count("messages")
	}
	return err
}

func (h *History) skipOrphans(ctx context.Context) error {
	rows, err := h.db.QueryContext(ctx, `SELECT line FROM states
		WHERE line > 0 AND NOT EXISTS (SELECT 1 FROM items WHERE items.id = states.id) ORDER BY line`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		at := Place{Name: h.name}
		if err := rows.Scan(&at.Line); err != nil {
			return err
		}
		h.im.SkipAlike(at, "it is the status of no message that is imported")
	}
	return rows.Err()
}
