// Package search finds messages by their words. deliverd and roomd each keep an Index of their own
// history, in a database that may be deleted at any stop, and the front doors ask both through Everywhere.
package search

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"bellteam/internal/store/fts"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wait"
	pb "bellteam/proto/bellteam/v1"
)

//go:embed migrations
var migrations embed.FS

// gatherFor lets a conversation's messages share one write. A search does not wait for it.
const gatherFor = 30 * time.Second

// errOtherHistory says that the index was made from other messages than those stored, as before a restore.
var errOtherHistory = errors.New("the history has been replaced")

// Index serves SearchService. The change log only tells it when to look: it reads the history itself,
// so messages that were never announced are found too.
type Index struct {
	history History
	path    string
	// changed and behind wake Run: the first after gatherFor, and the second at once.
	changed, behind chan struct{}

	mu sync.Mutex // Held for one batch or one search.
	db *sql.DB    // nil until first use.
}

// New gives the index of a history, and opens nothing yet.
func New(root layout.Root, history History) *Index {
	return &Index{
		history: history, path: root.Path("state", "search-index", history.name()+".db"),
		changed: make(chan struct{}, 1), behind: make(chan struct{}, 1),
	}
}

// Run keeps the index up with the history until ctx ends.
func (x *Index) Run(ctx context.Context) error {
	var following sync.WaitGroup
	defer following.Wait()
	following.Go(func() {
		// It ends early only if the log cannot be read, and a search catches up by itself.
		_ = x.history.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
			if change := seen.GetChange(); change.GetBotItem().GetCreated() || change.GetChanged().GetKind() == x.history.Kind {
				wait.Nudge(x.changed)
			}
			return nil
		})
	})
	for ctx.Err() == nil {
		if err := x.catchUp(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("index messages for search", "error", err)
		}
		x.awaitWork(ctx)
	}
	return nil
}

func (x *Index) awaitWork(ctx context.Context) {
	var due <-chan time.Time
	for changed := x.changed; ; changed = nil {
		select {
		case <-changed:
			due = time.After(gatherFor)
			continue
		case <-due:
		case <-x.behind:
		case <-ctx.Done():
		}
		return
	}
}

func (x *Index) catchUp(ctx context.Context) error {
	more, err := x.history.has(ctx, `true`)
	if err != nil {
		return err
	}
	if !more { // A server with no messages has no index either.
		x.mu.Lock()
		defer x.mu.Unlock()
		x.removeLocked()
	}
	for more && err == nil {
		err = x.use(ctx, func(db *sql.DB) (err error) {
			if more, err = x.advance(ctx, db); err != nil || more {
				return err
			}
			return x.forgetRemoved(ctx, db)
		})
	}
	return err
}

// use runs work alone on the database. If that proves to be of no use, work runs again on an empty one.
func (x *Index) use(ctx context.Context, work func(*sql.DB) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	err := x.tryLocked(ctx, work)
	if errors.Is(err, errOtherHistory) || errors.Is(err, sqlite.ErrNewer) || sqlite.IsDamaged(err) {
		slog.WarnContext(ctx, "rebuild the search index", "cause", err)
		x.removeLocked()
		err = x.tryLocked(ctx, work)
	}
	return x.history.Log.Explain(err)
}

func (x *Index) tryLocked(ctx context.Context, work func(*sql.DB) error) (err error) {
	if x.db == nil {
		if x.db, err = sqlite.Open(context.WithoutCancel(ctx), x.path, migrations); err != nil {
			return err
		}
		x.db.SetConnMaxIdleTime(time.Minute) // An index at rest holds no page cache.
	}
	return work(x.db)
}

func (x *Index) removeLocked() {
	if x.db != nil {
		_, x.db = x.db.Close(), nil
	}
	sqlite.Remove(x.path)
}

// Close closes the database, once nothing uses the index.
func (x *Index) Close() error {
	if x.db == nil {
		return nil
	}
	return x.db.Close()
}

// advance indexes the next batch, and says whether there is more.
func (x *Index) advance(ctx context.Context, db *sql.DB) (more bool, err error) {
	var through int64
	var lastID string
	if err := db.QueryRowContext(ctx, `SELECT position, message_id FROM progress`).Scan(&through, &lastID); err != nil {
		return false, err
	}
	if last, err := x.history.at(ctx, through); err != nil || last.GetId() != lastID {
		return false, cmp.Or(err, errOtherHistory)
	}
	batch, more, err := x.history.after(ctx, through)
	if err != nil || len(batch) == 0 {
		return false, err
	}
	// Each key that is typed cancels the search before it, which must not undo the work.
	return more, add(context.WithoutCancel(ctx), db, batch)
}

func add(ctx context.Context, db *sql.DB, batch []message) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	last := batch[len(batch)-1]
	if _, err := tx.ExecContext(ctx, `UPDATE progress SET position = ?, message_id = ?`, last.position, last.GetId()); err != nil {
		return err
	}
	noted := map[string]bool{}
	for _, m := range batch {
		if !noted[m.conversation] {
			noted[m.conversation] = true
			if _, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO conversations (id) VALUES (?)`, m.conversation); err != nil {
				return err
			}
		}
	}
	insert, err := tx.PrepareContext(ctx, `INSERT INTO words (rowid, terms) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	// FTS5 writes out a segment whenever a rowid is lower than the last.
	slices.SortFunc(batch, func(a, b message) int { return cmp.Compare(a.place(), b.place()) })
	for _, m := range batch {
		if _, err := insert.ExecContext(ctx, m.place(), fts.Terms(m.words())+tag(m.conversation)); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// tag is the term that all of a conversation's messages have. No word of a text or a query has a hyphen.
func tag(conversation string) string { return "-" + conversation }

// forgetRemoved drops the words of the conversations that have left the trash for good.
func (x *Index) forgetRemoved(ctx context.Context, db *sql.DB) error {
	indexed, err := sqlite.All(ctx, db, sqlite.Column[string], `SELECT id FROM conversations`)
	if err != nil {
		return err
	}
	for _, id := range indexed {
		stored, err := x.history.has(ctx, `conversation = ?`, id)
		if err == nil && !stored {
			_, err = db.ExecContext(ctx, `DELETE FROM words WHERE rowid IN (SELECT rowid FROM words WHERE words MATCH ?1);
				DELETE FROM conversations WHERE id = ?2`, anyOf([]string{id}), id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
