package schedule

import (
	"context"
	"errors"
	"io/fs"
	"testing"
	"time"

	"bellteam/internal/importer"
	"bellteam/internal/test/originaltest"
)

func FuzzImportedSchedules(f *testing.F) {
	originaltest.Fuzz(f, "bots/mio/schedule.json", func(_ context.Context, im *importer.Import) error {
		holder := Holder{Kind: Bots, ID: "mio"}
		if err := Import(im, holder, time.Now()); err != nil {
			return err
		}
		// What an import writes, the server can read.
		if _, err := Read(im.Root, holder); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}
