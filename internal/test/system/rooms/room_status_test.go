package rooms_test

import (
	"path/filepath"
	"testing"

	"bellteam/internal/test/systest"
)

func TestAnArchivedRoomIsReadOnlyAndFiresNoSchedule(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren}, systest.Object{"representativeId": mio.ID})
	s.Get(room.Path).Is(`{"room":{"status":"active"}}`)
	s.Do("PATCH "+room.Path, `{"status":"done"}`).Refuses(400, "ROOM_STATUS_INVALID", "completed")
	room.Update(systest.Object{"status": " Planning"}).Is(`{"room":{"status":"planning"}}`)
	seat, words := mio.Seat(), systest.Object{"room": room.ID, "message": "That is all."}
	post := seat.Call("sendroommessage", words).Text("id")
	schedule := room.Path + "/schedules/" + s.Do("POST "+room.Path+"/schedules",
		`{"kind":"cron", "expression":"0 0 1 1 *", "prompt":"Any news?"}`).Has(201).Text("schedule.id")

	for range 2 {
		seat.Call("update_room", systest.Object{"roomId": room.ID, "status": "archived"}).Is(`{"room":{"status":"archived"}}`)
	}
	room.Post(`{"message":"Hello?"}`).Refuses(409, "ROOM_ARCHIVED", "active")
	s.Do("POST "+room.Path+"/messages/"+post+"/responders", systest.Object{"targets": systest.IDs(ren)}).Refuses(409, "ROOM_ARCHIVED")
	s.Do("PATCH "+room.Path, `{"name":"Attic"}`).Refuses(409, "ROOM_ARCHIVED")
	seat.Refused("sendroommessage", words, "ROOM_ARCHIVED")
	seat.Refused("leave_room", systest.Object{"roomId": room.ID}, "ROOM_ARCHIVED")
	s.Do("POST "+schedule+"/run", nil).Has(202)
	systest.Eventually(t, func() error {
		return s.Get(schedule + "/runs").Fits(`{"runs":[{"status":"skipped", "reason":"ROOM_ARCHIVED"}]}`)
	})
	room.ChatIs("Mio: That is all.")

	s.Do("DELETE "+ren.Path, nil)
	systest.Eventually(t, func() error { return s.Get(room.Path).Fits(`{"room":{"name":"Desk", "memberIds":[%q]}}`, mio.ID) })
	systest.WriteFile(t, filepath.Join(room.Dir, "room.json"), `{"name":"Desk", "status":"COMPLETED", "memberIds":["`+mio.ID+`"]}`)
	seat.Call("sendroommessage", words)
}
