package rooms_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/scripted"
	"bellteam/internal/test/systest"
)

// turnsTaken counts the turns that have ended, as the owner's usage screen does.
func turnsTaken(s *systest.Server) (turns int) {
	var usage struct{ Rows []struct{ Turns int } }
	s.Get("/api/usage").Decode(&usage)
	for _, row := range usage.Rows {
		turns += row.Turns
	}
	return turns
}

func TestTenPostsInARoomOfEightCostTenTurnsAndASilentBotKnowsThemAll(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	var bots []*systest.Bot
	for i, name := range []string{"Mio", "Ren", "Aki", "Sora", "Yui", "Kai", "Nao", "Rin"} {
		bots = append(bots, s.CreateBot(name, systest.Harnesses[i%2]))
	}
	room := s.CreateRoom("Desk", bots, systest.Object{"purpose": "Daily work"})
	events := s.DetailEvents()

	var said, chat []string
	post := func(text, method, name string, responder *systest.Bot, targets ...*systest.Bot) {
		t.Helper()
		room.Ask(text, targets...).Is(`{"routing":{"status":"ready", "responders":[%q], "method":%q}}`, responder.ID, method)
		said, chat = append(said, text, "echo: "+text), append(chat, "owner: "+text, name+": echo: "+text)
	}
	mio, ren := bots[0], bots[1]
	post("Good morning", "first_member", "Mio", mio)
	events.Await("item", `{"kind":"rooms", "id":%q, "item":{"message":"echo: Good morning", "responseTo":"<uuid>"}}`, room.ID)
	post("What about you, ren?", "named", "Ren", ren)
	post("Go on", "last_speaker", "Ren", ren)
	post("Ren is busy", "targets", "Mio", mio, mio)
	room.Update(systest.Object{"representativeId": ren.ID})
	post("Akiko wrote to @Mio", "named", "Mio", mio)
	s.Run("restart", "--all")
	for i := range 5 {
		post(fmt.Sprint("Item ", i), "representative", "Ren", ren)
	}
	room.ChatIs(chat...)
	if turns, seats := turnsTaken(s), len(s.Status().Seats); turns != 10 || seats != 2 {
		t.Errorf("ten posts cost %d turns and %d running CLIs, want 10 and 2", turns, seats)
	}
	if input := s.AwaitRequest("Item 4").Input; !strings.Contains(input, `room="Desk" room_id="`+room.ID+`" purpose="Daily work" members="`) {
		t.Errorf("the responder was told\n%s", input)
	}
	// A turn's last words are in the bot's own chat.
	mio.ChatIs(slices.Repeat([]string{"interim: I answered in the room."}, 3)...)

	s.Stop()
	s.Start()
	for _, silent := range bots[6:] {
		silent.Ask("first to " + silent.Harness)
		silent.Ask("second to " + silent.Harness)
		systest.HeardInOrder(t, s.AwaitRequest("second to "+silent.Harness), append(said, "first to "+silent.Harness)...)
	}
}

func TestALongBacklogIsCutAndPointsToTheRest(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	many, long, seat := s.CreateRoom("Many", []*systest.Bot{mio, ren}), s.CreateRoom("Long", []*systest.Bot{mio, ren}), mio.Seat()
	var notes []string
	for i := range 53 {
		notes = append(notes, fmt.Sprint("note ", i))
		seat.Call("sendroommessage", systest.Object{"room": many.ID, "message": notes[i]})
	}
	for range 8 {
		seat.Call("sendroommessage", systest.Object{"room": long.ID, "message": strings.Repeat("x", 20_000)})
	}
	ren.Ask("Back again")
	request := s.AwaitRequest("Back again")
	systest.HeardInOrder(t, request, notes[3:]...)
	for _, want := range []string{many.ID + " left out: 3. list_room_messages", long.ID + " left out: 2.", `note="Cut short."`} {
		if !strings.Contains(request.Input, want) || strings.Contains(request.Input, "note 2\n") {
			t.Errorf("want %q and no old note in\n%.1000s", want, request.Input)
		}
	}
	first := s.Get(many.Path + "/messages?limit=50").Is(`{"has_more":true}`).Text("items.0.id")
	ren.Seat().Call("list_room_messages", systest.Object{"roomId": many.ID, "before": first}).
		Is(`{"items":[{"message":"note 0"}, {"message":"note 1"}, {"message":"note 2"}], "has_more":false}`)
}

func TestRespondToRoomHoldsEachBotToItsPart(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren, aki := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude"), s.CreateBot("Aki", "claude")
	room, responder, listener := s.CreateRoom("Desk", []*systest.Bot{mio, ren}), mio.Seat(), ren.Seat()
	const tool = "respond_to_room"
	responder.Refused(tool, systest.Object{"action": "reply", "message": "Hi"}, "ROOM_RESPONSE_CONTEXT_MISSING")

	gate := systest.NewGate(t)
	body := systest.Object{"message": "[[sh " + gate.Command + "]]", "images": []any{systest.PNG(1)}}
	first := room.Post(body, "Idempotency-Key: one").Has(200).Is(`{"targets":[%q], "delivery":"running"}`, mio.ID).Text("id")
	room.Post(body, "Idempotency-Key: one").Has(200).Is(`{"id":%q, "delivery":"running"}`, first)
	gate.Await()
	if images := s.AwaitRequest(gate.Command).Images; images != 1 {
		t.Errorf("the responder got %d images, want 1", images)
	}
	s.Get("/api/rooms").Is(`{"rooms":[{"workingIds":[%q]}]}`, mio.ID)
	s.Get(room.Path+"/queue").Is(`{"items":[{"botId":%q, "context":"room", "contextId":%q, "groupId":%q}]}`, mio.ID, room.ID, first)

	responder.Refused(tool, systest.Object{"action": "silent", "message": "Hi"}, "ROOM_SILENT_ARGUMENT_INVALID")
	responder.Refused(tool, systest.Object{"action": "silent"}, "ROOM_REPLY_EXPECTED")
	responder.Refused(tool, systest.Object{"action": "answer", "message": "Hi"}, "ROOM_REPLY_ACTION_INVALID")
	responder.Refused(tool, systest.Object{"action": "reply", "message": " "}, "ROOM_REPLY_MESSAGE_REQUIRED")
	responder.Refused(tool, systest.Object{"action": "reply", "message": "Hi", "targets": systest.IDs(aki)}, "ROOM_TARGET_INVALID")
	listener.Refused(tool, systest.Object{"action": "reply", "messageId": first, "message": "Hi"}, "ROOM_REPLY_NOT_ASSIGNED")
	listener.Call(tool, systest.Object{"action": "silent", "messageId": first}).Is(`{"delivery":"suppressed", "id":"<absent>"}`)
	aki.Seat().Refused(tool, systest.Object{"action": "silent", "messageId": first}, "ROOM_RESPONSE_CONTEXT_MISSING")

	second := room.Send("[[say I forgot to reply.]]").Is(`{"delivery":"steered"}`).Text("id")
	responder.Refused(tool, systest.Object{"action": "reply", "message": "Hi"}, "ROOM_RESPONSE_CONTEXT_AMBIGUOUS", first, second)
	reply := responder.Call(tool, systest.Object{"action": "reply", "messageId": first, "message": "One"}).Is(`{"delivery":"posted"}`).Text("id")
	responder.Call(tool, systest.Object{"action": "reply", "messageId": first, "message": "Again"}).Is(`{"id":%q, "delivery":"already_posted"}`, reply)
	gate.Open()
	room.ChatIs("owner: [[sh *", "owner: [[say *", "Mio: One")
	mio.AwaitItem(`{"kind":"interim", "message":"I forgot to reply."}`)
	room.Item(first).At("deliveries.0").Is(`{"delivery":"delivered", "replyId":%q, "noReply":"<absent>"}`, reply)
	room.Item(second).At("deliveries.0").Is(`{"delivery":"delivered", "noReply":true}`)

	// A late reply still counts, and wakes its targets.
	responder.Call(tool, systest.Object{"action": "reply", "messageId": second, "message": "Two", "targets": []string{"Ren"}}).Is(`{"delivery":"running"}`)
	room.Item(second).At("deliveries.0").Is(`{"replyId":"<uuid>", "noReply":"<absent>"}`)
	room.ChatIs("owner: *", "owner: *", "Mio: One", "Mio: Two", "Ren: echo: Two")
	room.Update(systest.Object{"memberIds": systest.IDs(mio)})
	listener.Refused(tool, systest.Object{"action": "silent", "messageId": first}, "ROOM_MEMBER_REQUIRED")
}

func TestWakeGivesEveryMemberATurnAndOneFailureStopsNobodyElse(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	aki, mio, ren := s.CreateBot("Aki", "claude"), s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "codex")
	room := s.CreateRoom("Desk", []*systest.Bot{aki, mio, ren}, systest.Object{"listeners": "wake"})
	profile := filepath.Join(aki.Dir, "bot.json")
	sound := systest.ReadFile(t, profile)
	systest.WriteFile(t, profile, "{")

	id := room.Send("Status?", aki, mio).Is(`{"targets":[%q, %q], "delivery":"posted_with_failed_deliveries",
		"failedTargets":[{"id":%[1]q, "error":"BOT_FILE_INVALID"}]}`, aki.ID, mio.ID).Text("id")
	room.ChatIs("owner: Status?", "Mio: echo: Status?")
	room.Item(id).Is(`{"deliveries":[{"delivery":"failed", "reason":"BOT_FILE_INVALID", "reasonMessage":"*bot.json*"},
		{"delivery":"delivered", "replyId":"<uuid>"}, {"delivery":"delivered", "catchUp":"<absent>", "noReply":"<absent>"}]}`)
	ren.AwaitItem(`{"kind":"interim", "message":"Noted."}`)
	if _, err := s.Model.Await(systest.Context(t), func(r *scripted.Request) bool {
		return r.API == "responses" && strings.Contains(fmt.Sprint(r.Results), "suppressed")
	}); err != nil {
		t.Errorf("the listener never kept silent: %v", err)
	}

	// Once mended, the member can be asked again, and has missed nothing.
	systest.WriteFile(t, profile, sound)
	room.Update(systest.Object{"listeners": "catch-up"})
	for range 2 {
		s.Do("POST "+room.Path+"/messages/"+id+"/responders", systest.Object{"targets": systest.IDs(aki)}).Has(200).Is(`{"failedTargets":"<absent>"}`)
	}
	room.ChatIs("owner: Status?", "Mio: echo: Status?", "Aki: echo: Status?")
	aki.Ask("And then?")
	systest.HeardInOrder(t, s.AwaitRequest("And then?"), "echo: Status?", "Status?")
}

func TestTheLoopBrakeFollowsAChainThroughARoom(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren})
	s.Do("PATCH /api/control", `{"chainLimit":3}`).Has(200)
	s.Model.Alias("ping", fmt.Sprintf(`[[tool sendroommessage {"room":%q, "message":"pong", "targets":["Ren"]}]]`, room.ID))
	s.Model.Alias("pong", `[[tool respond_to_room {"action":"reply", "message":"ping", "targets":["Mio"]}]]`)
	room.Send("ping", mio)

	var held systest.JSON
	systest.Eventually(t, func() error {
		held = s.Get(room.Path + "/messages?limit=1")
		return held.Fits(`{"items":[{"deliveries":[{"delivery":"queued", "reason":"LOOP_BRAKE"}, {}]}]}`)
	})
	s.Do("DELETE /api/queue/"+held.Text("items.0.deliveries.0.deliveryId"), nil).Has(200)
	room.ChatIs("owner: ping", "Mio: pong", "Ren: ping", "Mio: pong", "Ren: ping")
}
