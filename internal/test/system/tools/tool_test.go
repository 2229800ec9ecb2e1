package tools_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestToolsAreOnlyForKnownSeats(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	const list = `{"jsonrpc":"2.0", "id":1, "method":"tools/list"}`
	const accept = "Accept: application/json, text/event-stream"

	for _, seat := range []string{"", "bot-00000000", "user", "..", "Mio"} {
		s.Do("POST "+s.MCPURL(), list, accept, "X-Bellteam-Seat: "+seat).Refuses(400, "BELLTEAM_SEAT_UNRESOLVED")
	}
	// Stateless: no handshake is needed, and no session comes back.
	listed := s.Do("POST "+s.MCPURL(), list, accept, "X-Bellteam-Seat: "+bot.ID)
	listed.HasHeaders("Mcp-Session-Id: ")
	listed.Has(200).At("result.tools.0").Is(`{"name":"*", "description":"* *", "inputSchema":{"type":"object", "additionalProperties":false}}`)
	s.Do("GET "+s.MCPURL(), nil, accept, "X-Bellteam-Seat: "+bot.ID).Has(405)
}

func TestBotsManageBotsWithTools(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	mio := s.CreateBot("Mio", "claude", systest.Object{"position": "Clerk"})
	seat := mio.Seat()

	seat.Call("list_bots", nil).Is(`{"bots":[{"id":%q, "session":%[1]q, "name":"Mio", "position":"Clerk", "cli":"claude", "profileText":"",
		"personality":"", "speechStyle":"", "role":"", "avatar":"<absent>"}]}`, mio.ID)
	seat.Call("get_self", nil).Is(`{"bot":{"id":%q, "displayName":"Mio Clerk", "harness":"claude", "project":%q,
		"hasAvatar":false, "avatar":"<absent>", "avatarUrl":"<absent>"}}`, mio.ID, mio.Dir)
	seat.Call("update_self", systest.Object{"role": "Keeps notes"}).Is(`{"bot":{"name":"Mio", "role":"Keeps notes"}}`)
	seat.Refused("update_self", systest.Object{"name": 7}, "BOT_NAME_INVALID")
	seat.Refused("update_self", systest.Object{"nickname": "Ren"}, "TOOL_ARGUMENT_INVALID", "nickname")

	picture := systest.PNG(1)
	systest.WriteFile(t, filepath.Join(mio.Dir, "face.png"), string(picture.Data))
	url := seat.Call("set_avatar", systest.Object{"path": "face.png"}).Is(`{"bot":{"hasAvatar":true, "avatar":"<absent>"}}`).Text("bot.avatarUrl")
	if got := s.Get(url).Raw; string(got) != string(picture.Data) {
		t.Errorf("%s is not the picture that was set", url)
	}

	ren := s.Bot(seat.Call("create_bot", systest.Object{"name": "Ren", "harness": "codex"}).Text("bot.id"))
	aboutRen := systest.Object{"botId": ren.ID}
	mio.CallAllowed("update_bot", systest.Object{"botId": ren.ID, "harness": "claude"}).
		Is(`{"bot":{"harness":"claude"}, "harnessChanged":true, "configurationChanged":"<bool>", "applying":false}`)
	seat.Call("get_bot", aboutRen).Is(`{"bot":{"id":%q, "name":"Ren", "harness":"claude"}}`, ren.ID)
	mio.CallAllowed("restart_session", aboutRen).Is(`{"restarting":%q}`, ren.ID)
	mio.CallAllowed("delete_bot", aboutRen).Is(`{"deleting":%q}`, ren.ID)
	seat.Refused("get_bot", aboutRen, "BOT_NOT_FOUND")
	s.Get("/api/bots").Is(`{"bots":[{"name":"Mio", "role":"Keeps notes", "avatar":%q}]}`, picture.DataURL())
}

func TestALongListComesInPages(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	var bots []*systest.Bot
	for _, name := range []string{"Mio", "Ren", "Ken", "Aya"} {
		bots = append(bots, s.CreateBot(name, "claude"))
	}
	slices.SortFunc(bots, func(a, b *systest.Bot) int { return strings.Compare(a.ID, b.ID) })
	medium, long := strings.Repeat("a", 6000), strings.Repeat("長", 8000)
	for i, text := range []string{medium, medium, long} {
		bots[i].Update(systest.Object{"role": text, "personality": text})
	}
	seat := bots[0].Seat()

	seat.Call("list_bots", nil).Is(`{"bots":[{"id":%q}, {"id":%q}], "next_offset":2}`, bots[0].ID, bots[1].ID)
	seat.Call("list_bots", systest.Object{"offset": 2}).Is(`{"bots":[{"role":%q}], "next_offset":3}`, long)
	seat.Call("list_bots", systest.Object{"offset": 3}).Is(`{"bots":[{"id":%q}], "next_offset":"<absent>"}`, bots[3].ID)
	seat.Call("list_bots", systest.Object{"offset": 9}).Is(`{"bots":[], "next_offset":"<absent>"}`)
	for _, offset := range []any{-1, "2", 1.5} {
		seat.Refused("list_bots", systest.Object{"offset": offset}, "TOOL_ARGUMENT_INVALID", "next_offset")
	}
	seat.Refused("list_bots", systest.Object{"offset": 1, "page": 2}, "TOOL_ARGUMENT_INVALID", "page")
}

func TestBotsReadTheOwnerAndTheConversationsWithTools(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	s.Do("PATCH /api/owner", systest.Object{"name": "Owner", "avatar": systest.PNG(1).DataURL()}).Has(200)
	s.Do("PUT /api/user-rules", `{"text":"Be brief."}`).Has(200)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	seat := mio.Seat()

	seat.Call("get_owner_profile", nil).Is(`{"owner":{"name":"Owner", "links":[], "hasAvatar":true, "avatarUrl":"http://*", "avatar":"<absent>"}}`)
	seat.Call("get_user_rules", nil).Is(`{"text":"Be brief.\n"}`)

	seat.Call("sendmessage", systest.Object{"target": "user", "message": "Good morning."}).
		Is(`{"delivery":"delivered", "delivery_id":"<uuid>", "from":%q, "target":"user"}`, mio.ID)
	mio.ChatIs("bot: Good morning.")
	seat.Refused("sendmessage", systest.Object{"target": "user", "message": " "}, "MESSAGE_REQUIRED")
	seat.Refused("sendmessage", systest.Object{"target": "user", "message": "a", "image": "../../owner/profile.json"}, "IMAGE_PATH_INVALID")
	seat.Refused("sendmessage", systest.Object{"target": "user", "message": "a", "image": "none.png"}, "IMAGE_FILE_NOT_FOUND")

	seat.Call("send_user_message", systest.Object{"target": "Ren", "message": "[[hold work]] [[say Done.]]"}).
		Is(`{"delivery":"running", "from":"user", "target":%q}`, ren.ID)
	seat.Call("list_queued_messages", nil).Is(`{"items":[{"botId":%q, "status":"running"}]}`, ren.ID)
	seat.Call("list_queued_messages", systest.Object{"botId": mio.ID}).Is(`{"items":[]}`)
	s.Model.Release("work")
	ren.AwaitIdle()
	s.Do("PUT "+mio.Path+"/chats/"+ren.ID, nil).Has(204)
	seat.Call("list_messages", systest.Object{"botId": ren.ID}).Is(`{"items":[
		{"kind":"message", "direction":"outgoing", "delivery":"delivered"}, {"direction":"incoming", "message":"Done."}]}`)
}
