package device

import (
	"context"
	"errors"
	"testing"

	"bellteam/internal/importer"
	"bellteam/internal/store/changelog"
	"bellteam/internal/test/originaltest"
	"bellteam/notifyd/internal/diagnostic"
	"bellteam/notifyd/internal/schema"
)

func FuzzImportedDevices(f *testing.F) {
	fuzzImport(f, "state/push-devices.json", Import)
}

func FuzzImportedDiagnostics(f *testing.F) {
	fuzzImport(f, "logs/diagnostics.json", diagnostic.Import)
}

// fuzzImport rolls each input back, so that the next is new too.
func fuzzImport(f *testing.F, name string, step func(context.Context, *importer.Import, *changelog.Tx) error) {
	log, rollBack := originaltest.OpenLog(f, schema.Migrations), errors.New("roll back")
	originaltest.Fuzz(f, name, func(ctx context.Context, im *importer.Import) (err error) {
		_ = log.Write(ctx, func(tx *changelog.Tx) error {
			err = step(ctx, im, tx)
			return rollBack
		})
		return err
	})
}
