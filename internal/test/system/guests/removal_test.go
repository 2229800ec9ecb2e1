package guests_test

import (
	"testing"

	"bellteam/internal/test/systest"
)

func TestRemovingOrBanningAGuestEndsEveryWayIn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	room := s.CreateRoom("Desk", nil)
	guests := room.Path + "/guests"

	ana, code := s.CreateGuest("ana"), room.Invite()
	first, _ := ana.Join(code), ana.Join(code)
	room.Send("before")
	s.Do("DELETE "+guests+"/"+first.MemberID, nil).Has(204)
	room.Send("after")
	reads(t, ana, room.ID, "owner: before")
	s.Get(guests).Is(`{"guests":[], "former":[{"label":"ana", "presence":"departed"}]}`)
	ana.Join(room.Invite())
	s.Get(guests).Is(`{"guests":[{"label":"ana"}], "former":[]}`)

	bo := s.CreateGuest("bo").Join(room.Invite())
	bo.Call("bellman_leave", bo.With())
	s.Do("DELETE "+guests+"/"+s.Get(guests).List("former")[0].Text("memberId")+"?ban=room", nil).Has(204)
	s.Get(guests).Is(`{"former":[], "bans":[{"label":"bo"}]}`)
	bo.Refused("bellman_connect", args{"join_code": room.Invite()}, "can't join")

	team, cy := s.CreateTeam("Acme"), s.CreateGuest("cy").Person()
	team.Admit(cy, "admin")
	made := cy.Do("POST "+team.Path+"/invitations", args{}).Has(201).At("invitation").Text("code")
	seen := team.Invite("member").Text("code")
	stream := "/api/rooms/" + team.Stream + "/guests"
	s.Do("DELETE "+stream+"/"+s.Get(stream).List("guests")[0].Text("memberId")+"?ban=all", nil).Has(204)
	cy.Do("POST "+team.Path+"/invitations", args{}).Has(403)
	for _, code := range []string{made, seen} {
		ana.Do("POST /api/teams/join", args{"code": code}).Has(404)
	}
}
