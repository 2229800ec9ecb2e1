package schedulerd

import (
	"context"
	"time"

	"bellteam/internal/importer"
	"bellteam/schedulerd/internal/schedule"
)

// Import brings over the schedules of all bots and rooms.
func Import(_ context.Context, im *importer.Import) error {
	for _, kind := range []string{schedule.Bots, schedule.Rooms} {
		for _, id := range im.Holders(kind) {
			if err := schedule.Import(im, schedule.Holder{Kind: kind, ID: id}, time.Now()); err != nil {
				return err
			}
		}
	}
	return nil
}
