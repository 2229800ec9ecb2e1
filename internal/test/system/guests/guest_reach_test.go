package guests_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestOnlyTheOwnerBringsABotIntoAGuestsRoom(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.Room(s.CreateGuest("ana").Start(systest.Citing("pair")).RoomID)

	mio.Seat().Refused("invite_to_room", args{"roomId": room.ID, "botId": mio.ID}, "ROOM_MEMBER_REQUIRED", "only the owner")
	s.Do("PATCH "+room.Path, args{"memberIds": []string{mio.ID}}).Has(200)
	mio.Seat().Refused("invite_to_room", args{"roomId": room.ID, "botId": ren.ID}, "ROOM_MEMBER_REQUIRED", "only the owner")
	s.Get(room.Path).Is(`{"room":{"memberIds":[%q]}}`, mio.ID)
}

func TestAGuestFetchesTheAttachmentsOfThePostsThatItReads(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	room, picture := s.CreateRoom("Desk", []*systest.Bot{mio}), systest.PNG(1).Data
	folder := layout.Root(s.Root).Workplace(mio.ID, mio.ID)
	systest.WriteFile(t, filepath.Join(folder, "a.png"), string(picture))
	systest.WriteFile(t, filepath.Join(folder, "plan.html"), "<p>Plan")
	ana := s.CreateGuest("ana").Join(room.Invite())
	mio.Seat().Call("sendroommessage", args{"room": room.ID, "message": "Here", "image": filepath.Join(folder, "a.png"), "file": "plan.html"})

	attached := ana.Next("message").Is(`{"payload":{"attachments":[{"name":"image-1.png", "type":"image/png"}, {"name":"plan.html"}]}}`).List("payload.attachments")
	image, file := "GET "+attached[0].Text("url"), "GET "+attached[1].Text("url")
	if got := ana.Do(image, nil); !bytes.Equal(got.Has(200).Raw, picture) {
		t.Errorf("the image came as %q", got.Raw)
	}
	ana.Do(file, nil).HasHeaders("Content-Type: application/octet-stream", "Content-Disposition: attachment; filename=plan.html")
	ana.Do(file+"0", nil).Has(404)
	s.CreateGuest("latecomer").Join(room.Invite()).Do(file, nil).Has(404)
	s.CreateGuest("stranger").Do(file, nil).Has(404)

	kept, _ := filepath.Glob(filepath.Join(layout.Root(s.Root).Sender(mio.ID), layout.Asset(""), "*plan.html"))
	expect.NoError(t, os.Remove(kept[0]))
	expect.NoError(t, os.Symlink(filepath.Join(folder, "a.png"), kept[0]))
	ana.Do(file, nil).Has(404)
	s.Do("DELETE "+room.Path+"/guests/"+ana.MemberID, nil).Has(204)
	ana.Do(image, nil).Has(403)
}
