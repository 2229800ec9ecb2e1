package schema

import (
	"context"
	"database/sql"
	"errors"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
)

// A Single names a message of which the database keeps one.
type Single string

// Read leaves value empty until there has been a Write.
func (s Single) Read(ctx context.Context, db sqlite.Querier, value proto.Message) error {
	err := db.QueryRowContext(ctx, `SELECT value FROM singles WHERE name = ?`, string(s)).Scan(sqlite.Proto{Message: value})
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// Write replaces the message.
func (s Single) Write(ctx context.Context, log *changelog.Log, value proto.Message) error {
	return log.Exec(ctx, `REPLACE INTO singles (name, value) VALUES (?, ?)`, string(s), sqlite.Proto{Message: value})
}
