package search

import (
	"testing"
	"testing/fstest"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

func TestAConversationThatIsRemovedForGoodLeavesTheIndex(t *testing.T) {
	ctx, root := t.Context(), layout.Root(t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	log, err := changelog.Open(ctx, root.Database("test"), fstest.MapFS{"migrations/00001_items.sql": {
		Data: []byte("-- +goose Up\nCREATE TABLE items (position INTEGER PRIMARY KEY, conversation TEXT, item BLOB);"),
	}}, func(bool) {})
	must(err)
	defer log.Close()
	index := New(root, History{Log: log, Kind: pb.ChangeKind_CHANGE_KIND_BOTS, Query: `SELECT * FROM items`})
	defer index.Close()
	indexedAfter := func(statement string) (count int) {
		must(log.Write(ctx, func(tx *changelog.Tx) error {
			_, err := tx.ExecContext(ctx, statement, sqlite.Proto{Message: &pb.Item{Id: "id", Message: "secret"}})
			return err
		}))
		must(index.catchUp(ctx))
		must(index.db.QueryRowContext(ctx, `SELECT count(*) FROM words WHERE words MATCH 'secret'`).Scan(&count))
		return count
	}

	if count := indexedAfter(`INSERT INTO items (conversation, item) VALUES ('a', ?1), ('a', ?1), ('a-b', ?1)`); count != 3 {
		t.Errorf("%d of 3 messages are indexed", count)
	}
	if count := indexedAfter(`DELETE FROM items WHERE conversation = 'a' AND item = ?`); count != 1 {
		t.Errorf("%d messages are indexed, want the 1 that is left", count)
	}
}
