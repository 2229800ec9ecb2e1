package guests_test

import (
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/daemon"
	"bellteam/internal/test/systest"
)

func TestARoomsCardsCloseWhenWhatTheyAreAboutIsGone(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	revoke := func(_ *systest.Room, guest *systest.Handle) { s.Do("DELETE /api/keys/"+guest.Label, nil).Has(204) }
	for _, c := range []struct {
		name, code string
		// endsSecret says that the bot's request for a secret in the room goes too.
		endsSecret bool
		end        func(*systest.Room, *systest.Handle)
	}{
		{"deleted", "CARD_ROOM_DELETED", true, func(room *systest.Room, _ *systest.Handle) { s.Do("DELETE "+room.Path, nil) }},
		{"archived", "CARD_ROOM_ENDED", true, func(room *systest.Room, _ *systest.Handle) { room.Update(args{"status": "archived"}) }},
		{"taken-out", "CARD_BOT_LEFT", true, func(room *systest.Room, _ *systest.Handle) {
			room.Update(args{"memberIds": systest.IDs(ren), "representativeId": ren.ID})
		}},
		{"revoked", "CARD_GUEST_REMOVED", false, revoke},
		{"left-and-revoked", "CARD_GUEST_REMOVED", false, func(room *systest.Room, guest *systest.Handle) {
			guest.Call("bellman_leave", guest.With())
			revoke(room, guest)
		}},
	} {
		room := s.CreateRoom(c.name, []*systest.Bot{mio, ren})
		guest := s.CreateGuest(c.name).Join(room.Invite())
		guest.Send("action_request", args{"do": "the deed", "to": mio.ID})
		card := s.AwaitOpenCard("*the deed*")
		secret := mio.Seat().Call("request_secret", args{"toolId": "mail", "label": "Key", "message": "To read", "roomId": room.ID}).
			Text("request.id")

		c.end(room, guest)

		s.AwaitWithdrawn(card, c.code)
		if c.endsSecret {
			s.AwaitWithdrawn("/api/cards/"+secret, c.code)
		} else {
			s.Get("/api/cards").Is(`{"cards":[{"id":%q}]}`, secret)
			s.Do("DELETE "+room.Path, nil)
			s.AwaitWithdrawn("/api/cards/"+secret, "CARD_ROOM_DELETED")
		}
	}
	for _, request := range s.Model.Requests() {
		if strings.Contains(request.Input, "the deed") {
			t.Errorf("a bot got the task:\n%s", request.Input)
		}
	}
}

func TestAnAllowThatRoomdHearsOfTooLateIsTakenBack(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	ana := s.CreateGuest("ana").Join(room.Invite())
	ana.Send("action_request", args{"do": "the deed"})
	card := s.AwaitOpenCard("*the deed*")

	s.SignalDaemon(daemon.Roomd, syscall.SIGSTOP)
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(200)
	s.Do("DELETE "+mio.Path, nil)
	s.SignalDaemon(daemon.Roomd, syscall.SIGCONT)

	ana.Next("action_response").Is(`{"payload":{"approved":false, "result":"Nothing was done."}}`)
	s.AwaitWithdrawn(card, "CARD_BOT_LEFT")
	s.Get(room.Path + "/messages").Is(`{"items":[{"card":{"status":"withdrawn"}}]}`)
}
