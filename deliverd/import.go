package deliverd

import (
	"cmp"
	"context"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/memory"
	"bellteam/deliverd/internal/message"
	"bellteam/deliverd/internal/owner"
	"bellteam/deliverd/internal/schema"
	"bellteam/internal/daemon"
	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
)

// TryOriginalBot gives the reason why a bot.json of the original's could not be imported, or nil.
func TryOriginalBot(path string) error { return bot.TryOriginal(path) }

// Import brings over the owner, the bots, their memories, their conversations and all cards.
func Import(ctx context.Context, im *importer.Import) error {
	for _, step := range []importer.Step{owner.Import, bot.Import, memory.Import} {
		if err := step(ctx, im); err != nil {
			return err
		}
	}
	log, err := changelog.Open(ctx, im.Root.Database(daemon.Deliverd), schema.Migrations, func(bool) {})
	if err != nil {
		return err
	}
	return cmp.Or(bot.ImportPermissions(ctx, im, log), message.Import(ctx, im, log), log.Close())
}
