// Package changelog keeps the promise "save first, announce second": a daemon's every write goes
// through a Log, which stores its announcements in the same transaction and then tells the watchers.
package changelog

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// retention is how long a watcher may stay away and still catch up.
	retention  = 7 * 24 * time.Hour
	pruneEvery = time.Hour
	// probeEvery is how often a log that could not be written tries again.
	probeEvery = time.Second
)

// AUTOINCREMENT keeps positions from being used again after the log has been pruned empty.
const schema = `CREATE TABLE IF NOT EXISTS changes (
	position INTEGER PRIMARY KEY AUTOINCREMENT,
	at       INTEGER NOT NULL,
	change   BLOB NOT NULL
) STRICT`

// Log is a database with its change log. Read from it directly; write with Write.
type Log struct {
	// Complete puts back what AnnounceInPart has left out of a change. It must be set before anyone watches.
	Complete func(context.Context, *pb.Change) error

	db          *sql.DB
	statements  sync.Map // of *sql.Stmt, by text
	path        string
	setWritable func(bool)
	full        atomic.Bool
	probe       chan struct{}
	clock       atomic.Pointer[reading]

	// writing is held from a transaction's start until its changes are published, which keeps them in
	// order. It is taken before mu.
	writing sync.Mutex

	mu       sync.Mutex // Guards the rest.
	end      int64
	watchers map[chan *pb.WatchResponse]struct{}
}

// Open opens a database as sqlite.Open does, with its log. setWritable hears when the disk fills up,
// and when there is room again.
func Open(ctx context.Context, path string, migrations fs.FS, setWritable func(bool)) (*Log, error) {
	db, err := sqlite.Open(ctx, path, migrations)
	if err != nil {
		return nil, err
	}
	l := &Log{
		db: db, path: path, setWritable: setWritable,
		probe: make(chan struct{}, 1), watchers: map[chan *pb.WatchResponse]struct{}{},
	}
	if _, err = db.ExecContext(ctx, schema); err == nil {
		err = db.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'changes'`).Scan(&l.end)
	}
	if err == nil {
		err = l.loadClock(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the change log: %w", err), db.Close())
	}
	return l, nil
}

func (l *Log) Close() error { return l.db.Close() }

// Tx is a transaction that can announce what it changes.
type Tx struct {
	log     *Log
	begun   *sql.Tx
	changes []*pb.Change
	// parts has what is stored in the place of some changes.
	parts map[*pb.Change]*pb.Change
}

// Announce logs a change with the transaction. The change must not be modified afterwards.
func (tx *Tx) Announce(change *pb.Change) {
	tx.changes = append(tx.changes, change)
}

// AnnounceInPart is Announce for a large change of which the database has the rest already. Only part is stored,
// and a watcher that catches up later gets it through Complete.
func (tx *Tx) AnnounceInPart(change, part *pb.Change) {
	tx.Announce(change)
	tx.parts[change] = part
}

// Changed announces that something should be read again.
func (tx *Tx) Changed(kind pb.ChangeKind, id string) {
	for _, earlier := range tx.changes {
		if changed := earlier.GetChanged(); changed != nil && changed.GetKind() == kind && changed.GetId() == id {
			return
		}
	}
	tx.Announce(&pb.Change{Change: &pb.Change_Changed{Changed: &pb.Changed{Kind: kind, Id: id}}})
}

// Write runs change in a transaction, one at a time, so change must be quick and must not call Write.
// A full disk gives the fault CodeDiskFull.
func (l *Log) Write(ctx context.Context, change func(*Tx) error) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	// database/sql would roll back on cancellation, and report an error even if the commit had won.
	responses, err := l.commit(context.WithoutCancel(ctx), change)
	if err != nil {
		return l.Explain(err)
	}
	l.publish(responses...)
	return nil
}

// Changed is Write for a change that was made elsewhere, such as in a file.
func (l *Log) Changed(ctx context.Context, kind pb.ChangeKind, id string) error {
	return l.Write(ctx, func(tx *Tx) error {
		tx.Changed(kind, id)
		return nil
	})
}

func (l *Log) commit(ctx context.Context, change func(*Tx) error) ([]*pb.WatchResponse, error) {
	begun, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer begun.Rollback()
	tx := &Tx{log: l, begun: begun, parts: map[*pb.Change]*pb.Change{}}
	if err := change(tx); err != nil {
		return nil, err
	}
	responses := make([]*pb.WatchResponse, len(tx.changes))
	for i, announced := range tx.changes {
		inserted, err := tx.ExecContext(ctx, `INSERT INTO changes (at, change) VALUES (?, ?)`,
			time.Now().UnixMilli(), sqlite.Proto{Message: cmp.Or(tx.parts[announced], announced)})
		if err != nil {
			return nil, err
		}
		position, err := inserted.LastInsertId()
		if err != nil {
			return nil, err
		}
		responses[i] = &pb.WatchResponse{Position: position, Event: &pb.WatchResponse_Change{Change: announced}}
	}
	return responses, begun.Commit()
}

// Maintain prunes the log, watches the clock, and notices when a full disk has room again, until ctx ends.
func (l *Log) Maintain(ctx context.Context) error {
	warn := func(err error) {
		if err != nil && ctx.Err() == nil {
			slog.Warn("maintain the change log", "error", err)
		}
	}
	warn(l.readClock(ctx))
	pruning := time.Tick(pruneEvery)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-l.probe:
			l.awaitRoom(ctx)
		case <-pruning:
			warn(l.readClock(ctx))
			warn(l.prune(ctx, l.Believed(time.Now()).Add(-retention)))
		}
	}
}

// prune removes only from the front, so that a clock that was set back cannot leave a hole.
func (l *Log) prune(ctx context.Context, before time.Time) error {
	return l.Exec(ctx, `DELETE FROM changes WHERE position < coalesce(
		(SELECT position FROM changes WHERE at >= ? ORDER BY position LIMIT 1), 1 << 62)`, before.UnixMilli())
}
