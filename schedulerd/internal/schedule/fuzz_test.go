package schedule

import (
	"context"
	"testing"
	"time"

	"bellteam/internal/original"
	"bellteam/internal/original/originaltest"
)

func FuzzImportedSchedules(f *testing.F) {
	originaltest.Fuzz(f, "bots/mio/schedule.json", func(_ context.Context, im *original.Import) error {
		holder := Holder{Kind: Bots, ID: "mio"}
		if err := Import(im, holder, time.Now()); err != nil {
			return err
		}
		_, err := Read(im.Root, holder) // What an import writes, the server can read.
		return err
	})
}
