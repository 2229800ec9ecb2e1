package guests_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

// reads checks the messages of a room, as an account gets them.
func reads(t *testing.T, g *systest.Guest, roomID string, want ...string) {
	t.Helper()
	var got []string
	for _, e := range g.Do("GET /rooms/"+roomID+"/events", nil).Has(200).List("events") {
		if e = e.At("data"); e.Text("type") == "message" {
			got = append(got, e.At("from").Text("label")+": "+e.At("payload").Text("text"))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s reads %q, want %q", g.Label, got, want)
	}
}

func isShutOut(g *systest.Guest, roomID string) {
	g.Do("GET /rooms/"+roomID+"/events", nil).Has(404)
	g.Do("GET /api/rooms/"+roomID+"/documents", nil).Has(404)
	g.Do("POST /rooms/"+roomID+"/messages", args{"text": "hello?"}).Has(404)
}

func TestAnAccountSeesOnlyItsOwnTeamsRooms(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Do("PATCH /api/owner", args{"name": "Aki Sato"}).Has(200)
	bot := s.CreateBot("Planner", "claude", args{"permissions": "auto"})
	launch, private := s.CreateRoom("Launch", nil), s.CreateRoom("Private", nil)
	launch.Send("from before")
	launch.Update(args{"memberIds": []string{bot.ID}})
	acme, other := s.CreateTeam("Acme"), s.CreateTeam("Other")
	ana, bo := s.CreateGuest("ana"), s.CreateGuest("bo")
	ana.Do("GET /api/teams", nil).Has(200).Is(`{"teams":[]}`)
	membership := acme.Admit(ana, "member")
	other.Admit(bo, "member")
	s.Do("PUT "+acme.Path+"/rooms/"+launch.ID, nil).Has(204)

	ana.Do("GET /api/teams", nil).Has(200).Is(`{"teams":[{"name":"Acme", "invitations":[],
		"members":[{"label":"aki-sato","role":"owner"}, {"label":"ana","role":"member"}],
		"rooms":[{"id":%q, "bots":[]}, {"name":"Launch", "bots":[{"fullName":"Planner.aki-sato"}]}]}]}`, acme.Stream)
	ana.Do("POST /rooms/"+launch.ID+"/messages", args{"text": "@planner.aki-sato hi"}).Has(201)
	reads(t, ana, launch.ID, "owner: from before", "ana: @planner.aki-sato hi")
	launch.Items()[1].Is(`{"mentions":[%q], "via":"api"}`, bot.ID)
	ana.Do("GET /api/rooms/"+launch.ID+"/documents", nil).Has(200)
	isShutOut(ana, private.ID)
	isShutOut(ana, other.Stream)
	isShutOut(bo, launch.ID)
	bo.Do("PATCH "+acme.Path, args{"name": "Mine"}).Has(404)

	// The person's agent has the same seat, which only the team or a ban ends.
	seat := &systest.Handle{Guest: ana, RoomID: launch.ID, MemberID: s.Get(launch.Path + "/guests").List("guests")[0].Text("memberId")}
	seat.Say("from my agent")
	ana.Refused("bellman_leave", seat.With(), "comes with the room's team")
	s.Do("DELETE "+launch.Path+"/guests/"+seat.MemberID, nil).Refuses(409, "TEAM_SEAT")
	s.Do("DELETE "+launch.Path+"/guests/"+seat.MemberID+"?ban=room", nil).Has(204)
	isShutOut(ana, launch.ID)
	ana.Do("GET /api/teams", nil).Has(200).Is(`{"teams":[{"rooms":[{"id":%q}]}]}`, acme.Stream)
	s.Do("DELETE "+launch.Path+"/bans/"+s.Get(launch.Path + "/guests").List("bans")[0].Text("ban_id"), nil).Has(204)
	seat.Say("back again")

	byCode := bo.Join(launch.Invite())
	s.Do("PUT "+other.Path+"/rooms/"+launch.ID, nil).Has(204)
	isShutOut(ana, launch.ID)
	s.Do("PUT /api/teams/personal/rooms/"+launch.ID, nil).Has(204)
	byCode.Say("still here")
	reads(t, bo, launch.ID, "bo: still here")

	waiting := beginSync(&systest.Handle{Guest: ana, RoomID: acme.Stream, MemberID: seat.MemberID})
	s.Do("DELETE "+membership, nil).Has(204)
	if got := waiting(); !strings.Contains(got.Said, "session not found") {
		t.Errorf("the wait of one who was removed gave %q", got.Said)
	}
	isShutOut(ana, acme.Stream)
	s.Do("DELETE /api/keys/bo", nil).Has(204)
	s.Get("/api/rooms/" + other.Stream + "/guests").Is(`{"guests":[]}`)
	s.Get("/api/teams").Is(`{"teams":[{"id":"personal", "rooms":[{}, {}]}, {"members":[{}]}, {"members":[{}]}]}`)
}

func TestAStreamIsForPeopleAndLastsAsLongAsItsTeam(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Get("/api/teams").Is(`{"teams":[{"id":"personal", "role":"owner", "rooms":[]}]}`)
	s.Get("/api/rooms").Is(`{"rooms":[]}`)
	s.Do("DELETE /api/rooms/"+s.Do("POST /api/teams/personal/stream", nil).Has(200).Text("roomId"), nil).Refuses(409, "STREAM_FIXED")
	s.Do("POST /api/teams/personal/invitations", args{}).Refuses(409, "TEAM_PERSONAL")
	s.Do("DELETE /api/teams/personal", nil).Refuses(409, "TEAM_PERSONAL")

	acme, ana, bot := s.CreateTeam("Acme"), s.CreatePerson("ana"), s.CreateBot("Planner", "claude")
	stream, say := "/api/rooms/"+acme.Stream, "POST /rooms/"+acme.Stream+"/messages"
	acme.Admit(ana, "member")
	s.Do("POST "+stream+"/messages", args{"message": "welcome"}).Has(200)
	for range 2 {
		ana.Do(say, args{"text": "thanks", "idempotencyKey": "first-words"}).Has(201)
	}
	ana.Do(say, args{"text": " "}).Has(400)
	reads(t, ana, acme.Stream, "owner: welcome", "ana: thanks")

	s.Do("PATCH "+stream, args{"memberIds": []string{bot.ID}}).Refuses(409, "STREAM_PEOPLE_ONLY")
	s.Do("POST "+stream+"/invites", args{}).Refuses(409, "STREAM_PEOPLE_ONLY")
	s.Do("DELETE "+stream, nil).Refuses(409, "STREAM_FIXED")
	s.Do("PUT /api/teams/personal/rooms/"+acme.Stream, nil).Refuses(409, "STREAM_FIXED")
	s.Do("PUT "+acme.Path+"/rooms/"+ana.Start(systest.Citing("pair")).RoomID, nil).Refuses(409, "ROOM_NOT_YOURS")
	edited := `{"name":"Edited by hand", "memberIds":["` + bot.ID + `"]}`
	if err := os.WriteFile(filepath.Join(s.Root, "rooms", acme.Stream, "room.json"), []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Get(stream).Is(`{"room":{"name":"Edited by hand", "memberIds":[]}}`)
	tools := bot.Seat()
	tools.Refused("invite_to_room", args{"roomId": acme.Stream, "botId": bot.ID}, "STREAM_PEOPLE_ONLY")
	tools.Refused("list_room_messages", args{"roomId": acme.Stream}, "ROOM_MEMBER_REQUIRED")
	tools.Refused("list_documents", args{"roomId": acme.Stream}, "ROOM_MEMBER_REQUIRED")
	systest.Eventually(t, func() error { return s.Get("/api/search?q=welcome").Fits(`{"items":[{"id":%q}]}`, acme.Stream) })
	tools.Call("search_messages", args{"q": "welcome"}).Is(`{"items":[]}`)
	s.Do("PATCH "+stream, args{"status": "planning"}).Has(200)
	s.Get(stream).Is(`{"room":{"status":"planning", "memberIds":[]}}`)

	s.Do("DELETE "+acme.Path, nil).Has(204)
	isShutOut(ana, acme.Stream)
	s.Get(stream + "/messages").Is(`{"items":[{"message":"welcome"}, {"message":"thanks"}]}`)
	s.Do("DELETE "+stream, nil).Has(204)
}

func TestEachTeamRoleManagesOnlyThoseBelowIt(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	acme, agent := s.CreateTeam("Acme"), s.CreateGuest("ana")
	ana, bo, cy := agent.Person(), s.CreateGuest("bo").Person(), s.CreateGuest("cy")
	s.Do("POST /api/teams", args{"name": " acme "}).Refuses(409, "TEAM_NAME_TAKEN")
	s.Do("POST /api/teams", args{"name": " "}).Refuses(400, "TEAM_NAME_INVALID")
	s.Do("POST "+acme.Path+"/invitations", args{"role": "owner"}).Refuses(400, "TEAM_ROLE_INVALID")
	join := func(g *systest.Guest, code string) *systest.Response {
		return g.Do("POST /api/teams/join", args{"code": code})
	}
	anaInvites := func() systest.JSON { return ana.Do("POST "+acme.Path+"/invitations", args{}).Has(201).At("invitation") }
	admin := acme.Admit(ana, "admin")

	link := anaInvites().Text("url")
	join(bo, strings.ToLower(link)+"\r\n").Has(200)
	join(bo, link).Has(200).Is(`{"team":{"role":"member"}}`)
	join(cy, link).Has(404)
	member := acme.Path + "/members/" + bo.Do("GET /account", nil).Has(200).Text("id")

	forAdmin, forMember := acme.Invite("admin"), anaInvites()
	ana.Do("GET /api/teams", nil).Has(200).Is(`{"teams":[{"invitations":[{"role":"member"}]}]}`)
	bo.Do("GET /api/teams", nil).Has(200).Is(`{"teams":[{"invitations":[]}]}`)
	agent.Do("GET /api/teams", nil).Has(200).Is(`{"teams":[{"invitations":[]}]}`)
	failsWith(agent.Do("POST "+acme.Path+"/invitations", args{}), 403, "PERSON_REQUIRED")
	for _, line := range []string{"PATCH " + acme.Path, "POST " + acme.Path + "/invitations", "DELETE " + admin} {
		bo.Do(line, args{"role": "member"}).Has(403)
	}
	for _, line := range []string{
		"POST /api/teams", "DELETE " + acme.Path, "POST " + acme.Path + "/invitations", "PUT " + member, "PUT " + acme.Path + "/rooms/" + s.CreateRoom("Private", nil).ID,
	} {
		ana.Do(line, args{"role": "admin"}).Has(403)
	}
	ana.Do("DELETE "+acme.Path+"/invitations/"+forAdmin.Text("id"), nil).Has(404)
	s.Do("DELETE "+acme.Path+"/invitations/"+forAdmin.Text("id"), nil).Has(204)
	join(cy, forAdmin.Text("code")).Has(404)

	ana.Do("PATCH "+acme.Path, args{"name": "Acme Labs"}).Has(204)
	s.Get("/api/rooms/" + acme.Stream).Is(`{"room":{"name":"Acme Labs"}}`)
	ana.Do("DELETE "+member, nil).Has(204)
	join(bo, link).Has(404)

	seenByAna := acme.Invite("member")
	s.Do("PUT "+admin, args{"role": "member"}).Has(204)
	join(cy, forMember.Text("code")).Has(404)
	ana.Do("DELETE "+acme.Path+"/members/me", nil).Has(204)
	join(ana, seenByAna.Text("code")).Has(404)
	s.Get("/api/teams").Is(`{"teams":[{}, {"members":[{"role":"owner"}]}]}`)
}
