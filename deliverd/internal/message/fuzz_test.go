package message

import (
	"context"
	"testing"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/owner"
	"bellteam/deliverd/internal/schema"
	"bellteam/internal/importer"
	"bellteam/internal/test/originaltest"
)

func FuzzImportedMessages(f *testing.F) {
	log := originaltest.OpenLog(f, schema.Migrations)
	originaltest.Fuzz(f, originalLog, func(ctx context.Context, im *importer.Import) error { return Import(ctx, im, log) })
}

func FuzzImportedBot(f *testing.F) {
	originaltest.Fuzz(f, "bots/mio/bot.json", bot.Import)
}

func FuzzImportedOwner(f *testing.F) {
	originaltest.Fuzz(f, "owner/profile.json", owner.Import)
}
