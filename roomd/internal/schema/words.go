package schema

import (
	"context"
	"database/sql"

	"bellteam/internal/store/fts"
	"bellteam/internal/store/sqlite"
)

// reindexDocuments indexes each document's words again, since they no longer have their accents.
func reindexDocuments(ctx context.Context, tx *sql.Tx) error {
	ids, err := sqlite.All(ctx, tx, sqlite.Column[int64], `SELECT id FROM documents WHERE NOT deleted`)
	for _, id := range ids {
		var key, content string
		err := tx.QueryRowContext(ctx, `SELECT key, content FROM documents JOIN document_versions USING (room_id, key, version)
			WHERE id = ?`, id).Scan(&key, &content)
		if err == nil {
			_, err = tx.ExecContext(ctx, `REPLACE INTO document_words (rowid, title, body) VALUES (?, ?, ?)`,
				id, fts.Terms(key), fts.Terms(content))
		}
		if err != nil {
			return err
		}
	}
	return err
}
