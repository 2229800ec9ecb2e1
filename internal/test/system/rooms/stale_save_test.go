package rooms_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

func TestASaveFromAnOldCopyMergesOrConflicts(t *testing.T) {
	t.Parallel()
	type args = systest.Object
	s := systest.Start(t, "--permissions", "auto")
	mio, ren, ken := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude"), s.CreateBot("Ken", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	note := mio.Path + "/knowledge/entries/" + s.Do("POST "+mio.Path+"/knowledge", args{"title": "T", "content": "a"}).Has(201).Text("id")
	schedule := s.AddSchedule(mio.Path, args{"kind": "cron", "expression": "0 9 1 1 *", "prompt": "a"})

	// Each text begins as a. One device adds a line, and then another one that still has a.
	for _, c := range []struct {
		save, key, read, shape string
		besides                args
	}{
		{"PATCH " + room.Path, "purpose", room.Path, `{"room":{"purpose":%q}}`, nil},
		{"PATCH " + mio.Path, "personality", mio.Path, `{"bot":{"personality":%q}}`, nil},
		{"PATCH /api/owner", "profile", "/api/owner", `{"owner":{"profile":%q}}`, nil},
		{"PUT /api/user-rules", "text", "/api/user-rules", `{"text":%q}`, nil},
		{"PUT " + note, "content", note, `{"content":%q}`, args{"title": "T"}},
		{"PUT " + schedule, "prompt", mio.Path + "/schedules", `{"schedules":[{"prompt":%q}]}`, args{"kind": "cron", "expression": "0 9 1 1 *"}},
	} {
		save := func(text string, more args) *systest.Response {
			body := args{c.key: text}
			maps.Copy(body, c.besides)
			maps.Copy(body, more)
			return s.Do(c.save, body)
		}
		base := args{c.key: "a"}
		save("a", nil)
		save("a\nphone", nil)
		save("a\nlaptop", args{"base": base})
		s.Get(c.read).Is(c.shape, "a\nphone\nlaptop*")

		save("theirs\nphone", nil)
		save("mine", args{"base": base}).Refuses(409, "EDIT_CONFLICT", "theirs")
		s.Get(c.read).Is(c.shape, "theirs\nphone*")
		save("mine", args{"base": base, "overrule": true})
		s.Get(c.read).Is(c.shape, "mine*")
		save("x", args{"base": args{"nope": 1}}).Refuses(400, "EDIT_BASE_INVALID", "nope")
	}

	mio.Seat().Call("invite_to_room", args{"roomId": room.ID, "botId": ren.ID})
	s.Do("PATCH "+room.Path, args{"memberIds": systest.IDs(mio, ken), "base": args{"memberIds": systest.IDs(mio)}}).Has(200).
		Is(`{"room":{"memberIds":[%q, %q, %q]}}`, mio.ID, ken.ID, ren.ID)

	// A folder that has been taken away is not given back by a list that still has it.
	revoked, added := args{"path": t.TempDir(), "write": true}, args{"path": t.TempDir(), "write": false}
	s.Do("PATCH "+mio.Path, args{"folders": []args{revoked, added}, "base": args{"folders": []args{revoked}}}).Has(200).
		Is(`{"bot":{"folders":[{"write":false}]}}`)

	s.Do("PUT "+schedule, args{"kind": "once", "at": "2099-01-01T00:00:00Z", "prompt": "a", "enabled": false}).Has(200)
	opened := args{"name": "", "kind": "cron", "expression": "0 9 1 1 *", "timezone": "UTC", "prompt": "a", "enabled": true}
	s.Do("PUT "+schedule, args{
		"name": "News", "kind": "cron", "expression": "0 9 1 1 *", "timezone": "UTC", "prompt": "a", "enabled": true, "base": opened,
	}).Has(200).Is(`{"schedule":{"name":"News", "kind":"once", "enabled":false}}`)

	memory := s.Do("POST "+mio.Path+"/memory", args{"content": "Likes tea"}).Has(201).Text("id")
	file := filepath.Join(mio.Dir, "memory", "entries", memory+".md")
	systest.WriteFile(t, file, strings.Replace(systest.ReadFile(t, file), "Likes tea", "Likes coffee", 1))
	s.Do("PATCH "+mio.Path+"/memory/"+memory, args{"content": "Likes tea", "importance": 9, "base": args{"content": "Likes tea"}}).
		Has(200).Is(`{"content":"Likes coffee"}`)

	s.Do("PUT /api/harnesses/own", args{"title": "Own", "command": "new --acp"}).Has(200)
	s.Do("PUT /api/harnesses/own", args{"title": "Mine", "command": "old", "base": args{"title": "Own", "command": "old"}}).Has(200).
		Is(`{"harness":{"title":"Mine", "command":"new --acp"}}`)

	s.Do("PUT /api/notifications/quiet-hours", args{"from": "23:00", "until": "07:00"}).Has(200)
	s.Do("PUT /api/notifications/quiet-hours", args{"from": "22:00", "until": "08:00", "base": args{"from": "22:00", "until": "07:00"}}).
		Refuses(409, "EDIT_CONFLICT", "from: 23:00, until: 07:00")
}

func TestASaveApprovesNoCommandThatWasWrittenIntoTheFileMeanwhile(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	mio := s.CreateBot("Mio", "claude")
	opened := systest.Object{"kind": "cron", "expression": "0 9 1 1 *", "timezone": "UTC", "command": "echo seen"}
	schedule, file := s.AddSchedule(mio.Path, opened), filepath.Join(mio.Dir, "schedule.json")
	systest.WriteFile(t, file, strings.Replace(systest.ReadFile(t, file), "echo seen", "echo unseen by anyone", 1))

	renamed := maps.Clone(opened)
	renamed["name"], renamed["base"] = "News", opened
	s.Do("PUT "+schedule, renamed).Has(200).Is(`{"schedule":{"name":"News", "command":"echo unseen by anyone"}}`)
	s.RunNow(schedule)
	s.AwaitOpenCard("echo unseen by anyone")
}

func TestABotsRulesKeepWhatTheOwnerWroteWhileItsCardWaited(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "ask")
	mio := s.CreateBot("Mio", "claude")
	s.Do("PUT "+mio.Path+"/grants", `{"userRules":true}`).Has(200)
	s.Do("PUT /api/user-rules", `{"text":"Be brief."}`).Has(200)
	updated := mio.OwnerSeat().Begin("update_user_rules", systest.Object{"text": "Be brief.\nBe kind."})
	card := s.AwaitOpenCard("*Be kind.*")
	s.Do("PUT /api/user-rules", `{"text":"Be brief.\nSpend nothing."}`).Has(200)
	s.Do("POST "+card+"/answer", `{"choice":"allow"}`).Has(200)
	updated()
	s.Get("/api/user-rules").Is(`{"text":"Be brief.\nSpend nothing.\nBe kind.\n"}`)
}

func TestRenamingACardKeepsWhatAGuestHasAddedAsTheGuests(t *testing.T) {
	t.Parallel()
	type args = systest.Object
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	ana := s.CreateGuest("ana").Join(room.Invite())
	card := room.Path + "/surface/plan"
	s.Do("PUT "+card, args{"kind": "text", "title": "Plan", "body": "a"}).Has(200)
	read := func() systest.JSON { return s.Get(room.Path + "/surface?window=key:plan").List("items")[0] }
	var opened int64
	read().At("data").At("cursor").Decode(&opened)

	ana.Send("surface", args{"key": "plan", "kind": "text", "title": "Plan", "body": "a\nfrom ana"})
	s.Do("PUT "+card, args{"kind": "text", "title": "Launch", "body": "a", "base": opened}).Has(200)
	read().Is(`{"trust":"untrusted", "data":{"title":"Launch", "body":"a\nfrom ana"}}`)

	stale := args{"roomId": room.ID, "key": "plan", "kind": "text", "title": "Other", "body": "a", "base": opened}
	mio.Seat().Refused("write_surface", stale, "EDIT_CONFLICT", "Launch")
	s.Do("PUT "+card, args{"remove": true}).Has(200)
	mio.Seat().Refused("write_surface", stale, "EDIT_CONFLICT", "removed")
	s.Do("PUT "+card, args{"kind": "text", "body": "back", "base": opened, "overrule": true}).Has(200)
	read().Is(`{"trust":"team", "data":{"body":"back"}}`)
}
