package post

import (
	"context"
	"testing"

	"bellteam/internal/importer"
	"bellteam/internal/test/originaltest"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/schema"
)

func FuzzImportedPosts(f *testing.F) {
	log := originaltest.OpenLog(f, schema.Migrations)
	originaltest.Fuzz(f, "rooms/desk/messages.jsonl", func(ctx context.Context, im *importer.Import) error { return Import(ctx, im, log, "desk") },
		`{"id":"a","message":"Two targets differ only after a NUL"}
{"schema":"bellteam.room-delivery-status.v1","message_id":"a","target":"x\u0000y"}
{"schema":"bellteam.room-delivery-status.v1","message_id":"a","target":"x\u0000z"}`)
}

func FuzzImportedRoom(f *testing.F) {
	originaltest.Fuzz(f, "rooms/desk/room.json", func(_ context.Context, im *importer.Import) error { return room.Import(im, "desk") })
}
