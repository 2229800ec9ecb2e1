package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"modernc.org/sqlite"
)

// A Snapshot reads a database as it was at one moment, while another process goes on writing to it.
type Snapshot struct {
	// Size is in bytes.
	Size int64

	db *sql.DB
	// holder stays at the moment, and watcher sees what has been committed since.
	holder, watcher *sql.Conn
	version         int64
}

func OpenSnapshot(ctx context.Context, path string) (*Snapshot, error) {
	db, err := sql.Open("sqlite", Address(path, readOnly))
	if err != nil {
		return nil, err
	}
	s := &Snapshot{db: db}
	if s.holder, err = db.Conn(ctx); err == nil {
		_, err = s.holder.ExecContext(ctx, `BEGIN`)
	}
	if err == nil {
		s.watcher, err = db.Conn(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Take moves the snapshot to the present.
func (s *Snapshot) Take(ctx context.Context) error {
	if err := s.watcher.QueryRowContext(ctx, `PRAGMA data_version`).Scan(&s.version); err != nil {
		return err
	}
	if _, err := s.holder.ExecContext(ctx, `ROLLBACK; BEGIN`); err != nil {
		return err
	}
	return s.holder.QueryRowContext(ctx, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&s.Size)
}

// IsCurrent reports whether nothing has been committed since Take.
func (s *Snapshot) IsCurrent(ctx context.Context) (bool, error) {
	var version int64
	err := s.watcher.QueryRowContext(ctx, `PRAGMA data_version`).Scan(&version)
	return version == s.version, err
}

// CopyTo writes the snapshot as a new database, page for page.
func (s *Snapshot) CopyTo(path string) error {
	return s.holder.Raw(func(conn any) error {
		backup, err := conn.(interface {
			NewBackup(string) (*sqlite.Backup, error)
		}).NewBackup(Address(path, "_pragma=synchronous(OFF)"))
		if err != nil {
			return err
		}
		_, err = backup.Step(-1)
		return cmp.Or(err, backup.Finish())
	})
}

// Close may be repeated.
func (s *Snapshot) Close() error {
	for _, conn := range []*sql.Conn{s.holder, s.watcher} {
		if conn != nil {
			_ = conn.Close() // It fails only when repeated.
		}
	}
	return s.db.Close()
}
