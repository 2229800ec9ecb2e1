package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestNamesStandForIDsInPathsQueriesAndBodies(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude", systest.Object{"position": "Analyst"}), s.CreateBot("れん", "claude")
	for _, name := range []string{"Mio", "mio", "MIO%20%20analyst"} {
		s.Get("/api/bots/"+name).Is(`{"bot":{"id":%q}}`, mio.ID)
	}
	s.Do("GET /api/bots/Mia/messages", nil).Refuses(http.StatusNotFound, "BOT_NOT_FOUND", "Mia")
	s.Do("GET /api/bots/Mio/character-sheet/a.png", nil).Refuses(http.StatusNotFound, "CHARACTER_SHEET_NOT_FOUND")

	room := s.Do("POST /api/rooms", `{"name":"Plans", "memberIds":["mio", "れん"], "representativeId":"れん"}`).Has(http.StatusCreated).
		Is(`{"room":{"memberIds":[%q, %q], "representativeId":%[2]q}}`, mio.ID, ren.ID).Text("room.id")
	s.Do("POST /api/rooms/plans/hooks", `{"name":"CI", "prompt":"Look.", "targets":["Mio"]}`).Has(http.StatusCreated).
		Is(`{"hook":{"targets":[%q]}}`, mio.ID)
	s.Do("PATCH /api/rooms/Plans", `{"memberIds":[], "base":{"memberIds":["Mio"]}}`).Has(http.StatusOK).Is(`{"room":{"memberIds":[%q]}}`, ren.ID)
	s.Do("PUT /api/bots/Mio/chats/れん", `{}`)
	expect.Contains(t, "Mio's access", string(s.Get(mio.Path+"/access").Raw), ren.ID)
	s.Get("/api/find?name=plans").Is(`{"kind":"rooms", "id":%q, "name":"Plans"}`, room)
	s.Get("/api/search?q=nothing&in=Plans").Is(`{"items":[]}`)
	s.Do("GET /api/find?name=Plans&kind=bots", nil).Refuses(http.StatusNotFound, "BOT_NOT_FOUND")
	s.Do("GET /api/find?name=", nil).Refuses(http.StatusNotFound, "CHAT_NOT_FOUND")

	// The first attempt has taken the name away that the repeat uses.
	for range 2 {
		s.Do("PATCH /api/bots/Mio", `{"name":"Aki"}`, "Idempotency-Key: rename").Has(http.StatusOK).Is(`{"bot":{"id":%q}}`, mio.ID)
	}

	twin := s.CreateRoom("Plans", nil)
	s.Do("DELETE /api/rooms/Plans", nil).Refuses(http.StatusBadRequest, "ROOM_AMBIGUOUS", room, twin.ID)
	s.Do("DELETE "+twin.Path, nil).Has(http.StatusNoContent)
	s.Get("/api/rooms/Plans").Is(`{"room":{"id":%q}}`, room)
	s.Do("POST /api/rooms/plans/restore", nil).Has(http.StatusOK).Is(`{"room":{"id":%q}}`, twin.ID)

	// A folder that was made by hand has any id. It comes before a name, also from the trash.
	named := s.CreateBot("Sora", "claude")
	expect.NoError(t, os.Mkdir(filepath.Join(s.Root, "bots", "sora"), 0o700))
	systest.WriteFile(t, filepath.Join(s.Root, "bots", "sora", "bot.json"), `{"name":"Other", "harness":"claude"}`)
	s.Do("DELETE /api/bots/sora", nil).Has(http.StatusAccepted).Is(`{"deleting":"sora"}`)
	s.Do("DELETE /api/bots/sora", nil)
	s.Get("/api/bots/Sora").Is(`{"bot":{"id":%q}}`, named.ID)
}
