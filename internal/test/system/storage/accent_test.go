package storage_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// The indexes of messages and of memories are made to look as they did when words kept their accents.
func TestAnIndexWithAccentsIsRebuilt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	s.CreateRoom("Desk", nil).Send("Ask Müller")
	s.Do("POST "+mio.Path+"/memory", systest.Object{"content": "Müller pays late"}).Has(201)
	isFound := func() {
		s.Get("/api/search?q=muller").Is(`{"items":[{}]}`)
		s.Get(mio.Path + "/memory?query=muller").Is(`{"items":[{}]}`)
	}
	isFound()

	s.Stop()
	for pattern, column := range map[string]string{"search-index/*.db": "terms", "memory-index/*.db": "body"} {
		paths, err := filepath.Glob(filepath.Join(s.Root, "state", pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s (%v)", pattern, err)
		}
		for _, path := range paths {
			db, err := sql.Open("sqlite", path)
			expect.NoError(t, err)
			_, err = db.Exec(`REPLACE INTO words (rowid, ` + column + `) SELECT rowid, 'müller' FROM words;
				DELETE FROM goose_db_version WHERE version_id > 1`)
			expect.NoError(t, err)
			expect.NoError(t, db.Close())
		}
	}
	s.Start()
	isFound()
}
