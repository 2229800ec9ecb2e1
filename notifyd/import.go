package notifyd

import (
	"cmp"
	"context"

	"bellteam/internal/daemon"
	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	"bellteam/notifyd/internal/device"
	"bellteam/notifyd/internal/diagnostic"
	"bellteam/notifyd/internal/schema"
	"bellteam/notifyd/internal/subscription"
)

// Import brings over the devices, the diagnostics and the purchase.
func Import(ctx context.Context, im *importer.Import) error {
	log, err := changelog.Open(ctx, im.Root.Database(daemon.Notifyd), schema.Migrations, func(bool) {})
	if err != nil {
		return err
	}
	err = log.Write(ctx, func(tx *changelog.Tx) error {
		return cmp.Or(device.Import(ctx, im, tx), diagnostic.Import(ctx, im, tx))
	})
	return cmp.Or(err, subscription.Import(ctx, im, log), log.Close())
}
