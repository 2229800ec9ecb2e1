package sqlite_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"bellteam/internal/store/sqlite"
)

var (
	older = fstest.MapFS{
		"migrations/00001_a.sql": {Data: []byte("-- +goose Up\nCREATE TABLE things (name TEXT); INSERT INTO things VALUES ('kept');")},
	}
	newer = fstest.MapFS{
		"migrations/00001_a.sql": older["migrations/00001_a.sql"],
		"migrations/00002_b.sql": {Data: []byte("-- +goose Up\nALTER TABLE things ADD COLUMN size INTEGER DEFAULT 7;")},
	}
)

func TestOlderDataIsMigratedAndNewerDataIsRefusedUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd name?#%", "test.db")
	db, err := sqlite.Open(t.Context(), path, older)
	if err != nil {
		t.Fatal(err)
	}
	_ = db.Close()

	if db, err = sqlite.Open(t.Context(), path, newer); err != nil {
		t.Fatal(err)
	}
	got, err := sqlite.All(t.Context(), db, sqlite.Column[string], `SELECT name || size FROM things`)
	if err != nil || !slices.Equal(got, []string{"kept7"}) {
		t.Errorf("after the migration: %v, %v", got, err)
	}
	_ = db.Close()

	before, _ := os.ReadFile(path)
	_, err = sqlite.Open(t.Context(), path, older)
	after, _ := os.ReadFile(path)
	if err == nil || !strings.Contains(err.Error(), "run the newer BellTeam") || len(before) == 0 || !bytes.Equal(before, after) {
		t.Errorf("an older binary got %v, and the file is unchanged: %v", err, bytes.Equal(before, after))
	}
}
