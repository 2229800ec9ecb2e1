package backup_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/runner/sandbox"
	"bellteam/internal/store/backup"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/test/expect"
)

// openDatabase leaves the database open, as a running program would, so that its one table is still in its log.
func openDatabase(t *testing.T, path, table string) {
	expect.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := sql.Open("sqlite", sqlite.Address(path, ""))
	expect.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	_, err = db.Exec(`PRAGMA journal_mode = WAL; CREATE TABLE ` + table + ` (n)`)
	expect.NoError(t, err)
}

func TestALinkPutInDuringABackupBringsNoOtherDatabaseIntoABotsFolder(t *testing.T) {
	if sandbox.Version() == 0 {
		t.Skip("without Landlock a bot reads every database anyway")
	}
	root, restored := layout.Root(t.TempDir()), layout.Root(t.TempDir())
	openDatabase(t, root.Database("deliverd"), "servers")
	openDatabase(t, filepath.Join(root.Bot("bot-a"), "deliverd.db"), "own")
	openDatabase(t, filepath.Join(root.Bot("bot-b"), "deliverd.db"), "own")
	// This runs when the bots' folders have been opened, and before their files are packed.
	swap := func(context.Context, string) error {
		expect.NoError(t, os.Rename(root.Bot("bot-a"), filepath.Join(t.TempDir(), "moved")))
		return os.Symlink(root.Path("state"), root.Bot("bot-a"))
	}
	file := filepath.Join(t.TempDir(), "backup.tar.gz")
	_, err := backup.Create(t.Context(), backup.Config{Root: root, Home: t.TempDir(), Check: swap}, file)
	expect.NoError(t, err)
	_, err = backup.Restore(t.Context(), file, restored, func(context.Context, string) error { return nil })
	expect.NoError(t, err)

	if _, err := os.Stat(filepath.Join(restored.Bot("bot-b"), "deliverd.db-wal")); err == nil {
		t.Error("a database that was left alone was copied as plain files, and not as a snapshot")
	}
	for _, bot := range []string{"bot-a", "bot-b"} {
		db, err := sql.Open("sqlite", sqlite.Address(filepath.Join(restored.Bot(bot), "deliverd.db"), ""))
		expect.NoError(t, err)
		var table string
		expect.NoError(t, db.QueryRow(`SELECT name FROM sqlite_schema`).Scan(&table))
		expect.Equal(t, "the table of "+bot, table, "own")
		expect.NoError(t, db.Close())
	}
}
