// Package schema holds the migrations of roomd's database.
package schema

import (
	"context"
	"database/sql"
	"embed"

	"bellteam/internal/store/sqlite"
)

//go:embed migrations/*.sql
var files embed.FS

// Migrations are numbered, and one that has been released is never edited.
var Migrations = sqlite.WithSteps{FS: files, Steps: map[int64]func(context.Context, *sql.Tx) error{
	7:  encodeEvents,
	10: reindexDocuments,
}}
