// Package sqlite opens a daemon's database and brings its schema up to date.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"golang.org/x/sys/unix"
	"google.golang.org/protobuf/proto"
	_ "modernc.org/sqlite" // The database/sql driver.
)

// ErrNewer marks a database that a newer BellTeam has migrated.
var ErrNewer = errors.New("run the newer BellTeam that wrote it")

var errCorrupt = errors.New("a page is corrupt")

const readOnly = "mode=ro&_pragma=busy_timeout(5000)"

// Address is what the driver opens for a file, with options in the form of a URL's query.
func Address(path, options string) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()
}

// Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// Open opens or creates the database at path, and applies the numbered SQL files in the folder
// "migrations" of files. A database from a newer BellTeam is refused, untouched.
func Open(ctx context.Context, path string, files fs.FS) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	const options = "_txlock=immediate" +
		"&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(ON)"
	db, err := sql.Open("sqlite", Address(path, options))
	if err != nil {
		return nil, err
	}
	// Each connection has a page cache of its own.
	db.SetMaxOpenConns(8)
	db.SetConnMaxIdleTime(time.Hour)
	if err := migrate(ctx, db, files); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

func migrate(ctx context.Context, db *sql.DB, files fs.FS) error {
	provider, err := migrator(ctx, db, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// WithSteps is a schema that also has migrations in Go, for what SQL cannot do, such as to change a stored message.
type WithSteps struct {
	fs.FS
	// Steps are numbered along with the files.
	Steps map[int64]func(context.Context, *sql.Tx) error
}

// migrator fails with ErrNewer.
func migrator(ctx context.Context, db *sql.DB, files fs.FS) (*goose.Provider, error) {
	migrations, err := fs.Sub(files, "migrations")
	if err != nil {
		return nil, err
	}
	var steps []*goose.Migration
	if schema, ok := files.(WithSteps); ok {
		for version, step := range schema.Steps {
			steps = append(steps, goose.NewGoMigration(version, &goose.GoFunc{RunTx: step}, nil))
		}
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations, goose.WithGoMigrations(steps...))
	if err != nil {
		return nil, err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		err = fmt.Errorf("its schema is version %d, but this BellTeam knows only up to %d: %w", stored, known, ErrNewer)
	}
	return provider, err
}

// HasTables reads only the schema of a database, which may be in use.
func HasTables(ctx context.Context, path string) (bool, error) {
	db, err := sql.Open("sqlite", Address(path, readOnly))
	if err != nil {
		return false, err
	}
	defer db.Close()
	return One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM sqlite_schema)`)
}

// Check reads the whole of a database, which may be in use, and says what is wrong with it.
// Without files it does not look at the schema's version.
func Check(ctx context.Context, path string, files fs.FS) error {
	// Asked without opening: closing a descriptor would drop this process's locks on the file.
	if err := unix.Access(path, unix.R_OK|unix.W_OK); err != nil {
		return &fs.PathError{Op: "open", Path: path, Err: err}
	}
	db, err := sql.Open("sqlite", Address(path, readOnly))
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	var pages int
	err = db.QueryRowContext(ctx, `SELECT quick_check, page_count FROM pragma_quick_check, pragma_page_count`).Scan(&verdict, &pages)
	switch {
	case err != nil:
		return err
	case verdict != "ok":
		return fmt.Errorf("%w (%s)", errCorrupt, firstFinding(verdict))
	case files == nil, pages <= 1: // With one page, no table has been made yet.
		return nil
	}
	_, err = migrator(ctx, db, files)
	return err
}

// firstFinding takes one line of the hundred that a check may give.
func firstFinding(verdict string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(verdict, "*** in database main ***\n"), "\n")
	return first
}

// All runs a query and reads each row with scan.
func All[T any](ctx context.Context, db Querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// Changed takes the result of a statement, and reports whether it has touched any row.
func Changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// Column scans a row that has one plain column.
func Column[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// Message scans a row whose one column is a proto message.
func Message[M any, P interface {
	*M
	proto.Message
}](rows *sql.Rows) (P, error) {
	message := P(new(M))
	return message, rows.Scan(Proto{message})
}

// One runs a query that gives one row with one plain column.
func One[T any](ctx context.Context, db Querier, query string, args ...any) (value T, err error) {
	err = db.QueryRowContext(ctx, query, args...).Scan(&value)
	return value, err
}

// First takes the result of All, and gives its first row or the zero value.
func First[T any](all []T, err error) (first T, _ error) {
	if len(all) > 0 {
		first = all[0]
	}
	return first, err
}
