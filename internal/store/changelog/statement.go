package changelog

import (
	"context"
	"database/sql"
)

// Parsing costs more than running these short, indexed statements, and so does the goroutine that
// would watch each for cancellation. So each text is prepared once, and runs to its end.

// prepared gives nil for a text that does not parse. Running it unprepared then gives the error.
func (l *Log) prepared(query string) *sql.Stmt {
	if known, ok := l.statements.Load(query); ok {
		return known.(*sql.Stmt)
	}
	statement, err := l.db.Prepare(query)
	if err != nil {
		return nil
	}
	known, raced := l.statements.LoadOrStore(query, statement)
	if raced {
		_ = statement.Close()
	}
	return known.(*sql.Stmt)
}

// QueryContext reads outside a transaction. Values go in args, never in query, which is kept for good.
func (l *Log) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if statement := l.prepared(query); statement != nil {
		return statement.Query(args...)
	}
	return l.db.QueryContext(ctx, query, args...)
}

func (l *Log) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if statement := l.prepared(query); statement != nil {
		return statement.QueryRow(args...)
	}
	return l.db.QueryRowContext(ctx, query, args...)
}

func (tx *Tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if statement := tx.log.prepared(query); statement != nil {
		return tx.begun.Stmt(statement).Query(args...)
	}
	return tx.begun.QueryContext(ctx, query, args...)
}

func (tx *Tx) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if statement := tx.log.prepared(query); statement != nil {
		return tx.begun.Stmt(statement).QueryRow(args...)
	}
	return tx.begun.QueryRowContext(ctx, query, args...)
}

func (tx *Tx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if statement := tx.log.prepared(query); statement != nil {
		return tx.begun.Stmt(statement).Exec(args...)
	}
	return tx.begun.ExecContext(ctx, query, args...)
}

// Exec is ExecContext for a caller that needs no result.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.ExecContext(ctx, query, args...)
	return err
}

// Exec runs one statement in a transaction of its own, and announces nothing.
func (l *Log) Exec(ctx context.Context, query string, args ...any) error {
	return l.Write(ctx, func(tx *Tx) error { return tx.Exec(ctx, query, args...) })
}
