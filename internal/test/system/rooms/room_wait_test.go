package rooms_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAWaitingPostIsWithdrawnWithItsMemberOrRoomAndCaughtUpOnAfterAFailure(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	seat := mio.Seat()
	s.Do("PATCH /api/control", `{"paused":true}`).Has(http.StatusOK)
	waitingIn := func(name string) *systest.Room {
		room := s.CreateRoom(name, []*systest.Bot{mio, ren})
		seat.Call("sendroommessage", systest.Object{"room": room.ID, "message": "about " + name, "targets": systest.IDs(ren)}).Is(`{"delivery":"queued"}`)
		return room
	}
	left, deleted, kept := waitingIn("Left"), waitingIn("Deleted"), waitingIn("Kept")
	seat.Call("leave_room", systest.Object{"roomId": left.ID, "botId": ren.ID})
	s.Do("DELETE "+deleted.Path, nil).Has(http.StatusNoContent)
	kept.Update(systest.Object{"purpose": "Daily work"})
	s.Get("/api/queue").Is(`{"items":[{"contextId":%q}]}`, kept.ID)

	profile := filepath.Join(ren.Dir, "bot.json")
	sound := systest.ReadFile(t, profile)
	systest.WriteFile(t, profile, "{")
	s.Do("PATCH /api/control", `{"paused":false}`).Has(http.StatusOK)
	kept.AwaitQuiet()
	kept.Items()[0].At("deliveries.1").Is(`{"delivery":"failed", "reason":"BOT_FILE_INVALID"}`)

	systest.WriteFile(t, profile, sound)
	ren.Ask("Back again")
	request := s.AwaitRequest("Back again")
	systest.HeardInOrder(t, request, "about Kept", "Back again")
	if strings.Contains(request.Input, "about Left") || strings.Contains(request.Input, "about Deleted") {
		t.Errorf("a withdrawn post is in\n%s", request.Input)
	}
}
