package rooms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/systest"
)

func TestRoomsAreMadeEditedAndRestored(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	events, picture := s.DetailEvents(), systest.PNG(1)
	room := s.CreateRoom(" Desk ", []*systest.Bot{mio, ren}, systest.Object{"purpose": "Daily work", "representativeId": ren.ID, "avatar": picture.DataURL()})
	events.Await("changed", `{"kind":"rooms", "id":%q}`, room.ID)
	s.Get("/api/rooms").Is(`{"rooms":[{"id":"room-*", "name":"Desk", "purpose":"Daily work", "representativeId":%q, "memberIds":[%q, %q],
		"avatar":%q, "listeners":"catch-up", "recent":null, "lastIncomingId":null, "workingIds":[]}]}`, ren.ID, mio.ID, ren.ID, picture.DataURL())
	version := s.Get("/api/rooms?avatar=omit").Is(`{"rooms":[{"avatar":""}]}`).Text("rooms.0.avatarVersion")
	s.Do("GET "+room.Path+"/avatar?v="+version, nil).HasHeaders("Content-Type: image/png", "Cache-Control: *immutable")

	for body, code := range map[string]string{
		`{"name":" "}`: "ROOM_NAME_INVALID",
		`{"purpose":"` + strings.Repeat("あ", 8001) + `"}`: "ROOM_PURPOSE_INVALID",
		`{"memberIds":["bot-00000000"]}`:                  "ROOM_MEMBERS_INVALID",
		`{"memberIds":["user"]}`:                          "ROOM_MEMBERS_INVALID",
		`{"memberIds":"Mio"}`:                             "ROOM_MEMBERS_INVALID",
		fmt.Sprintf(`{"memberIds":[%q, %[1]q]}`, mio.ID):  "ROOM_MEMBERS_INVALID",
		`{"representativeId":"bot-00000000"}`:             "ROOM_REPRESENTATIVE_INVALID",
		`{"avatar":"data:image/png;base64,bm90IGEgcG5n"}`: "ROOM_AVATAR_INVALID",
		`{"listeners":"all"}`:                             "ROOM_LISTENERS_INVALID",
		`{"title":"Desk"}`:                                "ROOM_UPDATE_FIELD_INVALID",
	} {
		s.Do("PATCH "+room.Path, body).Refuses(400, code)
	}
	s.Do("POST /api/rooms", `{"name":"Other", "memberIds":["Nobody"]}`).Refuses(400, "ROOM_MEMBERS_INVALID", "Nobody")
	room.Update(systest.Object{"memberIds": systest.IDs(mio)}).Is(`{"room":{"name":"Desk", "representativeId":null, "avatar":%q}}`, picture.DataURL())

	room.Update(systest.Object{"memberIds": []string{}})
	room.Send("A note to myself").Is(`{"room":%q, "targets":[], "delivery":"posted"}`, room.ID)
	room.Update(systest.Object{"memberIds": systest.IDs(mio, ren)})
	s.Do("DELETE "+room.Path, nil).Has(204)
	s.Do("GET "+room.Path+"/messages", nil).Refuses(404, "ROOM_NOT_FOUND")
	s.Get("/api/rooms").Is(`{"rooms":[]}`)
	s.Get("/api/trash/rooms").Is(`{"rooms":[{"id":%q, "name":"Desk", "deletedAt":"<time>", "expiresAt":"<time>"}]}`, room.ID)
	if _, err := os.Stat(room.Dir); !os.IsNotExist(err) {
		t.Errorf("the deleted room's folder is still in place: %v", err)
	}
	s.Do("DELETE "+ren.Path, nil).Has(202)
	s.Do("POST "+room.Path+"/restore", nil).Has(200).Is(`{"room":{"name":"Desk", "memberIds":[%q]}}`, mio.ID)
	room.ChatIs("owner: A note to myself")
}

func TestADeletedBotLeavesItsRoomsEvenIfRoomdWasDown(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren, aki := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude"), s.CreateBot("Aki", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio, ren, aki}, systest.Object{"representativeId": ren.ID})
	s.Do("DELETE "+aki.Path, nil).Has(202)
	systest.Eventually(t, func() error { return s.Get(room.Path).Fits(`{"room":{"memberIds":[%q, %q]}}`, mio.ID, ren.ID) })

	// Stopped first, so that this process cannot hear of the deletion before it dies.
	pid := s.Daemon("roomd").PID
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	s.Do("DELETE "+ren.Path, nil).Has(202)
	systest.Kill(t, pid)
	systest.Eventually(t, func() error {
		return s.Get(room.Path).Fits(`{"room":{"memberIds":[%q], "representativeId":null}}`, mio.ID)
	})
}

func TestAHandEditOfARoomIsPickedUpOrReported(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	room, other := s.CreateRoom("Desk", nil), s.CreateRoom("Other", nil)
	file := filepath.Join(room.Dir, "room.json")

	systest.WriteFile(t, file, fmt.Sprintf("\uFEFF{\r\n\"Name\": \"机\", \"memberIds\": [%q], \"listeners\": \" Wake\", \"mine\": 1\r\n}\r\n", mio.ID))
	room.Update(systest.Object{"purpose": "Work"}).Is(`{"room":{"name":"机", "memberIds":[%q], "listeners":"wake"}}`, mio.ID)
	if saved := systest.ReadFile(t, file); !strings.Contains(saved, `"mine": 1`) {
		t.Errorf("a key that was added by hand is gone:\n%s", saved)
	}

	const broken = "{\n\"name\": \"Desk\",\n}"
	systest.WriteFile(t, file, broken)
	s.Get("/api/rooms").Is(`{"rooms":[{"id":%q}]}`, other.ID)
	s.Do("PATCH "+room.Path, `{"name":"Desk"}`).Refuses(409, "ROOM_FILE_INVALID", "room.json", "line")
	systest.Eventually(t, func() error { return s.Get("/api/notices").Fits(`{"notices":[{"code":"ROOM_FILE_INVALID"}]}`) })
	if systest.ReadFile(t, file) != broken {
		t.Error("the broken file was overwritten")
	}

	systest.WriteFile(t, file, `{"name":"Desk", "memberIds":["bot-mistyped"]}`)
	room.Send("Anyone?").Is(`{"delivery":"posted_with_failed_deliveries", "failedTargets":[{"id":"bot-mistyped", "error":"BOT_NOT_FOUND"}]}`)
	systest.Eventually(t, func() error { return s.Get("/api/notices").Fits(`{"notices":[]}`) })
}

func TestBotsManageRoomsWithTools(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren, aki := s.CreateBot("Mio", "claude", systest.Object{"role": "Keeps notes"}), s.CreateBot("Ren", "claude"), s.CreateBot("Aki", "claude")
	representative, member, outsider := mio.Seat(), ren.Seat(), aki.Seat()
	room := s.Room(representative.Call("create_room", systest.Object{"name": "Desk", "memberIds": systest.IDs(ren)}).
		Is(`{"room":{"representativeId":%q, "memberIds":[%[1]q, %q], "hasAvatar":false, "avatar":"<absent>"}}`, mio.ID, ren.ID).Text("room.id"))
	about := systest.Object{"roomId": room.ID}

	member.Call("list_rooms", nil).Is(`{"rooms":[{"id":%q, "name":"Desk"}]}`, room.ID)
	member.Call("get_room", about).Is(`{"room":{"name":"Desk"}}`)
	member.Refused("get_room", systest.Object{"roomId": "Desk"}, "ROOM_NOT_FOUND")
	member.Refused("update_room", systest.Object{"roomId": room.ID, "name": "Mine"}, "ROOM_REPRESENTATIVE_REQUIRED")
	member.Refused("delete_room", about, "ROOM_REPRESENTATIVE_REQUIRED")
	outsider.Call("list_rooms", nil).Is(`{"rooms":[]}`)
	outsider.Refused("get_room", about, "ROOM_MEMBER_REQUIRED")
	outsider.Refused("list_room_messages", about, "ROOM_MEMBER_REQUIRED")
	outsider.Refused("sendroommessage", systest.Object{"room": room.ID, "message": "Hello"}, "ROOM_SENDER_INVALID")
	member.Refused("sendroommessage", systest.Object{"room": room.ID, "message": "Hello", "targets": []string{"Aki"}}, "ROOM_TARGET_INVALID", "Aki")
	member.Refused("sendroommessage", systest.Object{"room": room.ID, "message": "Hello", "targets": []string{"Nobody"}}, "BOT_NOT_FOUND")
	member.Refused("sendroommessage", systest.Object{"room": room.ID, "message": "Hello", "image": "none.png"}, "IMAGE_FILE_NOT_FOUND")
	room.Post(systest.Object{"message": "Hello", "targets": systest.IDs(aki)}).Refuses(400, "ROOM_TARGET_INVALID")
	room.Post(`{"message":" "}`).Refuses(400, "MESSAGE_REQUIRED")
	room.ChatIs()

	systest.WriteFile(t, filepath.Join(mio.Dir, "chart.png"), string(systest.PNG(1).Data))
	id := representative.Call("sendroommessage", systest.Object{"room": room.ID, "message": "Look", "image": "chart.png"}).
		Is(`{"room":%q, "targets":[], "delivery":"posted"}`, room.ID).Text("id")
	mio.Update(systest.Object{"name": "Mio II"})
	post := room.Item(id).Is(`{"schema":"bellteam.room-message.v1", "kind":"message", "direction":"<absent>", "at":"<time>",
		"sender":{"id":%q, "name":"Mio", "position":"", "role":"Keeps notes"}, "targets":[], "schedule":null, "image":true, "image_count":1,
		"room":{"id":%q, "name":"Desk", "purpose":"", "representative":{"name":"Mio"}, "members":[{"name":"Mio"}, {"name":"Ren"}]},
		"routing":{"status":"ready", "responders":[], "method":"nobody"},
		"deliveries":[{"target":%[1]q, "delivery":"delivered"}, {"target":%[3]q, "delivery":"delivered", "catchUp":true}]}`, mio.ID, room.ID, ren.ID)
	s.Do("GET "+post.Text("image_url"), nil).HasHeaders("Content-Type: image/png")
	member.Call("list_room_messages", about).Is(`{"items":[{"id":%q, "message":"Look", "imageAsset":{"path":"/*.png"}}], "has_more":false}`, id)
	s.Get("/api/rooms").Is(`{"rooms":[{"recent":{"id":%q, "message":"Look"}, "lastIncomingId":%[1]q}]}`, id)
	s.Get(room.Path+"/export").Is(`{"target":{"kind":"rooms", "id":%q, "name":"Desk"}, "messages":[{"id":%q}]}`, room.ID, id)

	outsider.Refused("invite_to_room", systest.Object{"roomId": room.ID, "botId": "Aki"}, "BOT_NOT_FOUND")
	aki.CallAllowed("invite_to_room", about)
	outsider.Call("invite_to_room", about).Is(`{"room":{"memberIds":[%q, %q, %q]}}`, mio.ID, ren.ID, aki.ID)
	representative.Call("update_room", systest.Object{"roomId": room.ID, "representativeId": ren.ID})
	outsider.Call("leave_room", systest.Object{"roomId": room.ID, "botId": ren.ID}).Is(`{"room":{"memberIds":[%q, %q], "representativeId":null}}`, mio.ID, aki.ID)
	room.Update(systest.Object{"representativeId": mio.ID})
	representative.Call("delete_room", about).Is(`{"removed":%q}`, room.ID)
}
