package document

import (
	"context"

	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// EachBy visits the versions that one member of a room has saved. It holds only one version's content at a time.
func EachBy(ctx context.Context, db sqlite.Querier, roomID, memberID string, visit func(*pb.Document, string) error) error {
	rowIDs, err := sqlite.All(ctx, db, sqlite.Column[int64],
		`SELECT rowid FROM document_versions WHERE room_id = ? AND instr(about, CAST(? AS BLOB)) ORDER BY key, version`, roomID, memberID)
	for _, rowID := range rowIDs {
		v, err := sqlite.First(sqlite.All(ctx, db, scanVersion,
			`SELECT about, content FROM document_versions WHERE rowid = ? AND room_id = ?`, rowID, roomID))
		// The query has only found the id somewhere in the row.
		if err == nil && v.GetAuthorId() == memberID {
			err = visit(v.Document, v.text)
		}
		if err != nil {
			return err
		}
	}
	return err
}
