package shelf

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"embed"
	"errors"
	"log/slog"
	"slices"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/store/fts"
	"bellteam/internal/store/sqlite"
)

//go:embed migrations
var migrations embed.FS

// openIndex begins afresh where the index is missing, damaged or from a newer BellTeam.
func (s *Shelf[T]) openIndex(ctx context.Context) error {
	if err := s.closeIndex(); err != nil {
		return err
	}
	db, err := sqlite.Open(ctx, s.Index, migrations)
	if err != nil {
		slog.WarnContext(ctx, "rebuild an index", "error", err)
		sqlite.Remove(s.Index)
		if db, err = sqlite.Open(ctx, s.Index, migrations); err != nil {
			return err
		}
	}
	db.SetConnMaxIdleTime(time.Minute) // A shelf at rest holds no page cache.
	s.db = db
	return nil
}

func (s *Shelf[T]) closeIndex() (err error) {
	if s.db != nil {
		err, s.db = s.db.Close(), nil
	}
	return err
}

func (l Listing) digest() [16]byte {
	sum := sha256.Sum256([]byte(l.Title + "\x00" + l.Label + "\x00" + l.Body))
	return [16]byte(sum[:16])
}

// row is a file as it is now.
type row struct {
	Listing
	id, stamp string
	// trouble is set for a file that has something wrong with it, and wasBroken for one that the index has as such.
	trouble   error
	wasBroken bool
}

// reindex makes the index agree with these files, which may be gone.
func (s *Shelf[T]) reindex(ctx context.Context, ids []string) error {
	for batch := range slices.Chunk(ids, filesPerTransaction) {
		rows := make([]*row, len(batch))
		for i, id := range batch {
			// The stamp is taken first, so that an edit during the read shows in the next scan.
			rows[i] = &row{id: id, stamp: s.stamp(id)}
			if page, err := s.page(id); err == nil {
				rows[i].Listing = s.Parse(page).Listing()
				rows[i].trouble = page.remark(s.Path(id))
			} else if fault.Is(err, CodeFileInvalid) {
				rows[i].trouble, rows[i].Retired = err, true
			} else {
				rows[i].stamp = ""
			}
		}
		if err := replace(ctx, s.db, rows); err != nil {
			return err
		}
		for _, r := range rows {
			if r.wasBroken { // Its notice may no longer be true, even if there is trouble still.
				s.Report(ctx, s.Path(r.id), nil)
			}
			if r.trouble != nil {
				s.Report(ctx, s.Path(r.id), r.trouble)
			}
		}
	}
	return nil
}

func replace(ctx context.Context, db *sql.DB, rows []*row) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for _, r := range rows {
		if err := r.remove(ctx, tx); err != nil {
			return err
		}
	}
	// FTS5 writes out a segment whenever a rowid is lower than the last, or a statement could half fail.
	// So the words go in order, and after the files.
	slices.SortFunc(rows, func(a, b *row) int { return cmp.Or(cmp.Compare(a.Weight, b.Weight), a.At.Compare(b.At)) })
	var words [][]any
	for _, r := range rows {
		if r.stamp == "" {
			continue
		}
		listed, digest, first, place := !r.Retired, r.digest(), int64(r.Weight)<<32, int64(0)
		err := tx.QueryRowContext(ctx, `INSERT INTO files (place, id, stamp, listed, broken, at, digest)
			VALUES (coalesce((SELECT max(place) FROM files WHERE place BETWEEN ?1 AND ?1 + 0xffffffff), ?1) + 1, ?2, ?3, ?4, ?5, ?6, ?7)
			RETURNING place`, first, r.id, r.stamp, listed, r.trouble != nil, r.At.UnixMilli(), digest[:]).Scan(&place)
		if err != nil {
			return err
		}
		if listed {
			words = append(words, []any{place, fts.Terms(r.Title), fts.Terms(r.Body), fts.Terms(r.Label)})
		}
	}
	for _, values := range words {
		if _, err := tx.ExecContext(ctx, `INSERT INTO words (rowid, title, body, label) VALUES (?, ?, ?, ?)`, values...); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (r *row) remove(ctx context.Context, tx *sql.Tx) error {
	var place int64
	err := tx.QueryRowContext(ctx, `DELETE FROM files WHERE id = ? RETURNING place, broken`, r.id).Scan(&place, &r.wasBroken)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM words WHERE rowid = ?`, place)
	return err
}
