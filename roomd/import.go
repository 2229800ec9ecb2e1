package roomd

import (
	"context"

	"bellteam/internal/daemon"
	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	"bellteam/roomd/internal/post"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/schema"
)

// Import brings over the rooms and their histories. It comes after deliverd's, which names the bots.
func Import(ctx context.Context, im *importer.Import) error {
	log, err := changelog.Open(ctx, im.Root.Database(daemon.Roomd), schema.Migrations, func(bool) {})
	if err != nil {
		return err
	}
	defer log.Close()
	for _, id := range im.Holders(importer.Rooms) {
		if err := room.Import(im, id); err != nil {
			return err
		}
		if err := post.Import(ctx, im, log, id); err != nil {
			return err
		}
	}
	return nil
}
