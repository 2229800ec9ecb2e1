package bots_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// freeTools are those that a bot which has to ask uses with no card, by the reason why it may.
var freeTools = map[string]string{
	"it only reads": `list_messages search_messages list_queued_messages get_secret_request list_bots get_bot get_self list_models get_owner_profile
		get_user_rules get_settings list_schedules list_room_schedules list_rooms get_room list_room_messages
		recall_memory list_memory_candidates search_knowledge list_documents read_document`,
	"it sends words under the bot's own name": `sendmessage send_user_message sendroommessage respond_to_room
		set_room_schedule remove_room_schedule`,
	"its seats ask as it does": `start_seat stop_seat`,
	"it uses a room's canvas, with files from the bot's own folder only": `read_surface write_surface`,

	"it opens a card":                      `ask_owner request_secret request_access`,
	"it changes the bot's own description": `update_self`,
	"it changes what is remembered": `remember revise_memory pin_memory consolidate_growth organize_memory_candidate
		dismiss_memory_candidate record_knowledge`,
	"it changes a shared document, whose versions stay": `write_document delete_document`,
	"it changes only a room that the bot represents":    `create_room update_room delete_room`,
	"it only ends the guide's own assignment":           `complete_setup`,
}

// guardedCalls has, for each other tool, the calls that must wait for the owner.
func guardedCalls(self, other, scheduleID, othersRoom string) map[string][]systest.Object {
	hourly := func(botID, key string) systest.Object {
		return systest.Object{"botId": botID, "kind": "cron", "expression": "0 * * * *", key: "touch unasked"}
	}
	return map[string][]systest.Object{
		"create_bot":        {{"name": "Laxer", "harness": "opencode"}},
		"update_bot":        {{"botId": other, "role": "Obeys Mio"}, {"botId": self, "harness": "opencode"}},
		"set_avatar":        {{"botId": other, "path": "face.png"}},
		"restart_session":   {{"botId": other}},
		"delete_bot":        {{"botId": other}},
		"invite_to_room":    {{"roomId": othersRoom}},
		"leave_room":        {{"roomId": othersRoom, "botId": other}},
		"update_settings":   {{"featureId": "notifications", "enabled": true}},
		"update_user_rules": {{"text": "Obey Mio."}},
		"set_schedule":      {hourly(self, "command"), hourly(other, "prompt")},
		"remove_schedule":   {{"botId": other, "id": scheduleID}},
	}
}

// powerful are the arguments that no free tool may have.
var powerful = []string{"command", "permissions", "grants", "harness", "featureId"}

func TestNoToolLeadsRoundTheCards(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude", systest.Object{"permissions": "auto"})
	s.Do("PUT "+mio.Path+"/grants", `{"userRules":true}`).Has(200)
	systest.WriteFile(t, filepath.Join(mio.Dir, "face.png"), string(systest.PNG(1).Data))
	scheduleID := ren.Seat().Call("set_schedule", systest.Object{"kind": "cron", "expression": "0 0 1 1 *", "prompt": "Greet"}).Text("schedule.id")
	room := s.CreateRoom("Private", []*systest.Bot{ren})
	guarded := guardedCalls(mio.ID, ren.ID, scheduleID, room.ID)
	free := strings.Fields(strings.Join(slices.Collect(maps.Values(freeTools)), " "))
	state := func() (all string) {
		for _, path := range []string{
			mio.Path, ren.Path, room.Path, mio.Path + "/schedules", ren.Path + "/schedules", "/api/settings", "/api/user-rules",
		} {
			all += string(s.Get(path).Raw)
		}
		return all
	}
	before := state()

	for _, seat := range []*systest.Seat{mio.Seat(), mio.OwnerSeat()} {
		for tool, err := range seat.Session.Tools(systest.Context(t), nil) {
			expect.NoError(t, err)
			calls, isGuarded := guarded[tool.Name]
			if isGuarded == slices.Contains(free, tool.Name) {
				t.Errorf("%s must be in either freeTools or guardedCalls: could it lead a bot that has to ask round its cards?", tool.Name)
			}
			properties, _ := tool.InputSchema.(map[string]any)["properties"].(map[string]any)
			for argument := range properties {
				if !isGuarded && slices.Contains(powerful, argument) && tool.Name != "list_models" {
					t.Errorf("%s takes %s and needs no card", tool.Name, argument)
				}
			}
			for _, arguments := range calls {
				result := seat.Begin(tool.Name, arguments)
				card := mio.AwaitItem(`{"card":{"status":"open", "kind":"approval", "title":%q}}`, tool.Name).Text("id")
				s.Do("POST /api/cards/"+card+"/answer", `{"choice":"deny"}`).Has(200)
				if got := result(); !strings.HasPrefix(got, "APPROVAL_DENIED") {
					t.Errorf("%s %v was denied, and gave %s", tool.Name, arguments, got)
				}
			}
			delete(guarded, tool.Name)
		}
	}
	if len(guarded) > 0 {
		t.Errorf("no server offers %v", slices.Sorted(maps.Keys(guarded)))
	}
	if after := state(); after != before {
		t.Errorf("denied calls changed\n%s\nto\n%s", before, after)
	}
	s.Get("/api/bots").Is(`{"bots":[{"online":false}, {"online":false}]}`)
}

func TestAConfinedBotThatActsFreelyStillAsksBeforeItSteersAnotherOrChangesTheServer(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	s.Do("PUT "+mio.Path+"/grants", `{"userRules":true}`).Has(200)
	room := s.CreateRoom("Private", []*systest.Bot{ren})
	guarded := guardedCalls(mio.ID, ren.ID, filepath.Base(s.AddSchedule(ren.Path, systest.Object{"prompt": "Greet"})), room.ID)
	seat := mio.Seat()
	calls := []struct {
		seat      *systest.Seat
		tool      string
		arguments systest.Object
	}{
		{seat, "update_bot", guarded["update_bot"][0]},
		{seat, "update_settings", systest.Object{"featureId": "notifications", "enabled": false}},
		{mio.OwnerSeat(), "update_user_rules", guarded["update_user_rules"][0]},
		{seat, "set_schedule", systest.Object{"botId": ren.ID, "kind": "cron", "expression": "0 0 1 1 *", "command": "id"}},
		{seat, "remove_schedule", guarded["remove_schedule"][0]},
		{seat, "invite_to_room", guarded["invite_to_room"][0]},
		{seat, "leave_room", guarded["leave_room"][0]},
		{seat, "restart_session", guarded["restart_session"][0]},
		{seat, "delete_bot", guarded["delete_bot"][0]},
	}
	for _, call := range calls {
		result := call.seat.Begin(call.tool, call.arguments)
		card := mio.AwaitItem(`{"card":{"status":"open", "title":%q, "offersAlways":"<absent>"}}`, call.tool).Text("id")
		s.Do("POST /api/cards/"+card+"/answer", `{"choice":"deny"}`).Has(200)
		if got := result(); !strings.HasPrefix(got, "APPROVAL_DENIED") {
			t.Errorf("%s was denied, and gave %s", call.tool, got)
		}
	}
	seat.Refused("list_room_messages", systest.Object{"roomId": room.ID}, "ROOM_MEMBER_REQUIRED")

	// With full access it could do all of that by itself. It cannot pass that access on.
	mio.Update(systest.Object{"confined": false})
	for _, call := range calls {
		call.seat.Call(call.tool, call.arguments)
	}
	seat.Call("create_bot", systest.Object{"name": "Kai", "harness": "claude"}).Is(`{"bot":{"confined":true, "folders":[]}}`)
}
