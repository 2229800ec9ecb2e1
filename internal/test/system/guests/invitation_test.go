package guests_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// failsWith checks a refusal of the public door.
func failsWith(response *systest.Response, status int, code string) {
	response.Has(status).Is(`{"code":%q}`, code)
}

func preview(door *systest.Guest, link string) *systest.Response {
	return door.Using("").Do("POST /api/sign-in/preview", args{"code": link})
}

// onlyOneOf sends several bodies to a route of the door at once, and checks that exactly one gets the status.
func onlyOneOf(t *testing.T, s *systest.Server, path string, status int, body func(i int) args) {
	t.Helper()
	var all sync.WaitGroup
	var passed atomic.Int32
	door := s.Visitor().URL
	for i := range 6 {
		request := s.Request("POST "+door+path, body(i))
		all.Go(func() {
			if systest.DoPlainly(http.DefaultClient, request, status) == nil {
				passed.Add(1)
			}
		})
	}
	all.Wait()
	expect.Equal(t, "those who got through "+path, passed.Load(), 1)
}

func TestOneLinkLetsOnePersonIn(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	door, room := s.Visitor(), s.CreateRoom("Launch", nil)
	room.Send("from before")
	s.Do("PUT "+room.Path+"/surface/plan", args{"kind": "text", "body": "Wait."}).Has(200)
	failsWith(door.TrySignUp("", "Ana"), 403, "SIGN_UP_CLOSED")
	failsWith(door.TrySignUp(room.Invite(), "Ana"), 404, "INVITATION_NOT_FOUND")

	// The link says what it shares, and that is what the person gets.
	invited := s.Try("people", "invite", "launch")
	expect.Mentions(t, invited.Stderr, "work surface are not shared")
	link := invited.Stdout
	preview(door, link).Is(`{"link":{"kind":"room", "name":"Launch", "invitedBy":"owner", "role":"helper", "history":false, "takesNewcomers":true}}`)
	phone := args{"device": args{"attempt": "what-only-the-phone-knows"}}
	failsWith(door.TrySignUp(link, "owner", phone), 409, "NAME_TAKEN")
	failsWith(door.TrySignUp(link, "Ana", args{"device": args{"attempt": "1"}}), 400, "ATTEMPT_INVALID")
	door.TrySignUp(link, "Ana", phone).Has(201).Is(`{"roomId":%q}`, room.ID)
	ana := door.SignUp(link, "Ana", phone) // The first answer was lost.
	ana.Do("GET /api/account", nil).Is(`{"account":{"label":"Ana"}, "devices":[{"current":true}], "keys":[]}`)
	ana.Do("POST "+room.Path+"/messages", args{"message": "Hello"}).Has(201)
	postsAre(t, ana, room.Path+"/messages", "Hello")
	ana.Do("GET "+room.Path+"/surface-changes", nil).Is(`{"versions":[]}`)
	failsWith(door.TrySignUp(link, "Bo"), 404, "INVITATION_NOT_FOUND")
	failsWith(preview(door, link), 404, "INVITATION_NOT_FOUND")

	link = s.Run("people", "invite", "Launch", "--history", "--role", "observer")
	preview(door, link).Is(`{"link":{"history":true, "verbs":[]}}`)
	bo := door.SignUp(strings.ToLower(link), "Bo")
	postsAre(t, bo, room.Path+"/messages", "from before", "Hello")
	bo.Do("GET "+room.Path+"/surface-changes", nil).Is(`{"versions":[{"item":{"key":"plan"}}]}`)
	bo.Do("POST "+room.Path+"/messages", args{"message": "Hi"}).Has(403)
	for history, words := range map[bool]string{true: "is shared", false: "is not shared"} {
		bo.Call("bellman_connect", args{"join_code": room.Invite(args{"history": history})}).
			Is(`{"surface_shared":%t, "sharing":"The existing work surface %s*"}`, history, words)
	}

	// Somebody who is in already does not use a link up.
	link = room.InvitePerson()
	ana.Do("POST /api/invitations/accept", args{"code": link}).Has(200).Is(`{"roomId":%q}`, room.ID)
	onlyOneOf(t, s, "/api/sign-in/account", 201, func(i int) args { return args{"code": link, "name": fmt.Sprint("Racer ", i+2)} })
	team := s.CreateTeam("Acme")
	link = s.Run("people", "invite", "acme", "--team")
	preview(door, link).Is(`{"link":{"kind":"team", "name":"Acme", "history":true}}`)
	door.SignUp(link, "Cy").Do("GET /api/conversations", nil).Is(`{"conversations":[{"id":%q}]}`, team.Stream)
	failsWith(door.TrySignUp(link, "Di"), 404, "INVITATION_NOT_FOUND")

	withdrawn := s.Do("POST "+room.Path+"/invitations", args{}).Has(201).At("invitation")
	s.Do("DELETE "+room.Path+"/invitations/"+withdrawn.Text("id"), nil).Has(204)
	failsWith(door.TrySignUp(withdrawn.Text("url"), "Di"), 404, "INVITATION_NOT_FOUND")
	gone := s.CreateRoom("Gone", nil)
	link = gone.InvitePerson()
	s.Do("DELETE "+gone.Path, nil).Has(204)
	failsWith(door.TrySignUp(link, "Di"), 404, "INVITATION_NOT_FOUND")
	expired := []string{room.InvitePerson(), team.Invite("member").Text("url")}
	s.Backdate(daemon.Roomd, 7*24*time.Hour,
		`UPDATE room_invitations SET expires_at = expires_at - ?`, `UPDATE team_invitations SET expires_at = expires_at - ?`)
	for _, link := range expired {
		failsWith(door.TrySignUp(link, "Di"), 404, "INVITATION_NOT_FOUND")
	}
	s.Get("/api/keys").Is(`{"keys":[{"label":"Ana"}, {"label":"Bo"}, {"label":"Cy"}, {"label":"Racer *"}]}`)
}

func TestAnAccountCannotMultiplyItself(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	door, agent := s.Visitor(), s.CreateGuest("Ana")
	invite := func(person *systest.Guest, path string) string {
		return person.Do("POST "+path, args{}).Has(201).Text("invitation.url")
	}
	ana, anas := agent.Person(), "/api/rooms/"+agent.Start(systest.Citing("swarm")).RoomID+"/invitations"
	link, spare := invite(ana, anas), invite(ana, anas)
	failsWith(agent.Do("POST "+anas, args{}), 403, "PERSON_REQUIRED")
	agent.Do("GET "+anas, nil).Has(200).Is(`{"invitations":[], "roles":[]}`)

	// The owner has let Ana in, and not Bo.
	bo := door.SignUp(link, "Bo")
	link = invite(bo, "/api/rooms/"+bo.Start(systest.Citing("swarm")).RoomID+"/invitations")
	preview(door, link).Is(`{"link":{"invitedBy":"Bo", "takesNewcomers":false}}`)
	failsWith(door.TrySignUp(link, "Cy"), 403, "ACCOUNT_REQUIRED")
	ana.Do("POST /api/invitations/accept", args{"code": link}).Has(200)

	s.Run("people", "link", "Ana", "--revoke-all")
	failsWith(door.TrySignUp(spare, "Cy"), 404, "INVITATION_NOT_FOUND")

	s.Run("people", "sign-up", "anyone")
	for i := range 30 {
		door.TrySignUp("", fmt.Sprint("Stranger ", i)).Has(201).Is(`{"roomId":""}`)
	}
	door.TrySignUp("", "Cy").Has(429)
	door.SignUp(s.CreateRoom("Launch", nil).InvitePerson(), "Cy") // Strangers do not keep out somebody who is invited.
	systest.CommandFails(t, s.Try("people", "sign-up", "all"), "invited")
}

func TestAnAccountLetsFiftyNewcomersInWithinThirtyDays(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	door, team := s.Visitor(), s.CreateTeam("Acme")
	ana := door.SignUp(team.Invite("admin").Text("url"), "Ana")
	invite := func() string { return ana.Do("POST "+team.Path+"/invitations", args{}).Has(201).Text("invitation.url") }
	for range 50 {
		door.SignUp(invite(), "Bo").Do("DELETE /api/account", nil).Has(204) // One who has gone still counts.
	}
	link := invite()
	preview(door, link).Is(`{"link":{"takesNewcomers":false}}`)
	failsWith(door.TrySignUp(link, "Cy"), 403, "ACCOUNT_REQUIRED")
	door.SignUp(team.Invite("member").Text("url"), "Di") // The owner's links are not counted.

	s.Backdate(daemon.Roomd, 31*24*time.Hour, `UPDATE accounts SET created_at = created_at - ?`)
	door.SignUp(link, "Cy")
}

func TestNoAccountPassesForTheOwnerABotOrAnother(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Do("PATCH /api/owner", args{"name": "Aki Sato"}).Has(200)
	s.CreateBot("Planner", "claude")
	door, room := s.Visitor(), s.CreateRoom("Launch", nil)
	ana, link := door.SignUp(room.InvitePerson(), "Ana"), room.InvitePerson()
	for _, name := range []string{"owner", " OWNER ", "оwnеr", "0wner", "オーナー", "BellTeam", "planner", "PIanner", "Planner.aki-sato"} {
		failsWith(door.TrySignUp(link, name), 409, "NAME_TAKEN")
		failsWith(ana.Do("PATCH /api/account", args{"name": name}), 409, "NAME_TAKEN")
		s.Do("POST /api/keys", args{"label": name}).Refuses(409, "KEY_LABEL_RESERVED")
	}
	for _, name := range []string{"aki sato", "Bo (owner)", "ANA"} {
		failsWith(door.TrySignUp(link, name), 409, "NAME_TAKEN")
	}
	for _, name := range []string{"", "\u3164", "a/b", "a\u202eb", strings.Repeat("x", 61)} {
		failsWith(door.TrySignUp(link, name), 400, "NAME_INVALID")
	}
	failsWith(door.TrySignUp("", "Ana"), 403, "SIGN_UP_CLOSED") // A stranger does not learn which names are taken.
	onlyOneOf(t, s, "/api/sign-in/account", 201, func(int) args { return args{"code": room.InvitePerson(), "name": "Bo"} })

	ana.Do("PATCH /api/account", args{"name": "Mio"}).Has(204)
	s.CreateBot("Mio", "claude")
	systest.Eventually(t, func() error { return ana.Do("GET /api/account", nil).Fits(`{"account":{"label":"Mio (guest)"}}`) })
	ana.Do("POST "+room.Path+"/messages", args{"message": "Hello"}).Has(201)
	reads(t, ana, room.ID, "Mio (guest): Hello")

	// A key with the owner's name is the owner's own agent, and keeps it.
	s.CreateGuest("Aki Sato")
	cy := door.SignUp(link, "Cy")
	s.Do("PATCH /api/owner", args{"name": "CY"}).Has(200)
	systest.Eventually(t, func() error { return cy.Do("GET /api/account", nil).Fits(`{"account":{"label":"Cy (guest)"}}`) })
	s.Do("PATCH /api/owner", args{"name": "Aki Sato"}).Has(200)

	// v0.1 took any label.
	s.Stop()
	db, err := sql.Open("sqlite", layout.Root(s.Root).Database(daemon.Roomd))
	expect.NoError(t, err)
	_, err = db.Exec(`UPDATE accounts SET label = 'Owner' WHERE label = 'Bo'`)
	expect.NoError(t, err, db.Close())
	s.Start()
	systest.Eventually(t, func() error {
		return s.Get("/api/keys").
			Fits(`{"keys":[{"label":"Aki Sato"}, {"label":"Cy (guest)"}, {"label":"Mio (guest)"}, {"label":"Owner (guest)"}]}`)
	})
}
