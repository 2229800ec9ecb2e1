// Package originaltest fuzzes the steps of an import, without the cost of a whole one for each input.
package originaltest

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
)

// samples is a folder of the original's, as seen from a daemon's internal/NOUN.
const samples = "../../../internal/test/system/storage/testdata/original"

// Fuzz fills the file with that name, and runs the step that reads it. No content may stop the step.
func Fuzz(f *testing.F, name string, step importer.Step, seeds ...string) {
	sample, err := os.ReadFile(filepath.Join(samples, name))
	expect.NoError(f, err)
	f.Add(sample)
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	config := importer.Config{Source: scratch(f), OldRoot: "/srv/bellteam", Root: layout.Root(scratch(f)), Remarks: io.Discard, Progress: io.Discard}
	expect.NoError(f, os.CopyFS(config.Source, os.DirFS(samples)))
	_, err = importer.Run(f.Context(), config, func(_ context.Context, im *importer.Import) error {
		f.Fuzz(func(t *testing.T, content []byte) {
			expect.NoError(t, os.WriteFile(im.From(name), content, 0o600), os.RemoveAll(im.Root.Path(name)))
			expect.NoError(t, step(t.Context(), im))
		})
		return nil
	})
	expect.NoError(f, err)
}

// OpenLog gives a daemon's database, which all inputs share.
func OpenLog(f *testing.F, migrations fs.FS) *changelog.Log {
	log, err := changelog.Open(f.Context(), filepath.Join(scratch(f), "fuzz.db"), migrations, func(bool) {})
	expect.NoError(f, err)
	f.Cleanup(func() { expect.NoError(f, log.Close()) })
	return log
}

// scratch is in memory where it can be, since a step syncs what it writes.
func scratch(f *testing.F) string {
	dir, err := os.MkdirTemp("/dev/shm", "bellteam-fuzz-")
	if err != nil {
		return f.TempDir()
	}
	f.Cleanup(func() { expect.NoError(f, os.RemoveAll(dir)) })
	return dir
}
