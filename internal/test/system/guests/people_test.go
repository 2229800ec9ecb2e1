package guests_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// postsAre checks the texts of a page of posts, as the people's app gets it.
func postsAre(t *testing.T, g *systest.Guest, path string, want ...string) []systest.JSON {
	t.Helper()
	items := g.Do("GET "+path, nil).Has(200).List("items")
	var got []string
	for _, item := range items {
		got = append(got, item.Text("message"))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s reads %q at %s, want %q", g.Label, got, path, want)
	}
	return items
}

func TestThePeoplesAppGetsOnlyWhatTheAccountMaySee(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.Do("PATCH /api/owner", args{"name": "Aki Sato"}).Has(200)
	room, private := s.CreateRoom("Launch", nil), s.CreateRoom("Private", nil)
	posts, changes := room.Path+"/messages", room.Path+"/surface-changes"
	write := func(items ...args) { s.Do("PUT "+room.Path+"/surface", args{"items": items}).Has(200) }
	shapes := func(change args) (items []args) {
		for i := range 100 {
			items = append(items, args{"key": fmt.Sprint("old-", i)})
			maps.Copy(items[i], change)
		}
		return items
	}

	room.Send("secret")
	secret := room.Items()[0].Text("id")
	write(shapes(args{"kind": "text", "title": "secret", "body": "secret"})...)
	write(args{"key": "plan", "kind": "text", "body": "secret"}, args{"key": "gone", "kind": "text", "title": "secret", "body": "x"})
	ana := s.CreateGuest("ana").Join(room.Invite())
	s.Do("POST "+posts, args{"message": "one", "replyTo": secret}).Has(200)
	write(shapes(args{"placement": args{"x": 5, "y": 5, "w": 300, "h": 200}})...)
	write(args{"key": "gone", "remove": true})
	write(args{"key": "plan", "kind": "text", "body": "open"})
	room.Send("two")
	room.Send("three")

	// Pages go by posts, however many other events lie between them, and end where the account joined.
	newest := postsAre(t, ana.Guest, posts+"?limit=2", "two", "three")
	ana.Do("GET "+posts+"?limit=2&before="+newest[0].Text("id"), nil).
		Is(`{"has_more":false, "items":[{"message":"one", "quote":"<absent>", "sender":{"id":"user","name":"owner"}}]}`)
	postsAre(t, ana.Guest, posts+"?after="+newest[0].Text("id"), "three")
	ana.Do("GET "+posts+"?around="+secret, nil).Has(404)
	ana.Do("POST "+posts, args{"message": "tell me", "replyTo": secret}).Has(404).Is(`{"code":"MESSAGE_NOT_FOUND"}`)
	ana.Do("GET "+changes, nil).Has(200).Is(`{"more":false, "versions":[{"item":{"key":"plan","body":"open"}}]}`)
	ana.Do("GET "+room.Path+"/surface/plan/versions", nil).Has(200).Is(`{"versions":[{"item":{"body":"open"}}]}`)
	ana.Do("GET /api/conversations", nil).Has(200).Is(`{"conversations":[{"id":%q, "name":"Launch", "status":"active",
		"memberId":%q, "roles":[], "recent":{"message":"three"}}]}`, room.ID, ana.MemberID)
	for _, path := range []string{posts + "?after=" + secret, changes, room.Path + "/surface/gone/versions", "/api/conversations"} {
		if raw := string(ana.Do("GET "+path, nil).Has(200).Raw); strings.Contains(raw, "secret") || strings.Contains(raw, "Aki") {
			t.Errorf("%s tells too much: %s", path, raw)
		}
	}

	observer := s.CreateGuest("bo").Join(room.Invite(args{"role": "observer", "history": true}))
	postsAre(t, observer.Guest, posts, "secret", "one", "two", "three")[1].Is(`{"quote":{"text":"secret"}}`)
	card := args{"items": []args{{"key": "mine", "kind": "text", "body": "hi"}}}
	observer.Do("POST "+posts, args{"message": "hi"}).Has(403)
	observer.Do("PUT "+room.Path+"/surface", card).Has(403)
	observer.Do("POST "+room.Path+"/blobs?name=a", "bytes").Has(403)
	ana.Do("PUT "+room.Path+"/surface", card).Has(200).Is(`{"count":1}`)

	ana.Do("DELETE /rooms/"+room.ID+"/memberships/"+ana.MemberID, nil).Has(200)
	ana.Do("GET /api/conversations", nil).Is(`{"conversations":[]}`)
	for _, path := range []string{room.Path, private.Path, "/api/rooms/nothing"} {
		for _, line := range []string{"GET /messages", "GET /surface-changes", "GET /surface/plan/versions", "POST /messages", "PUT /surface"} {
			method, rest, _ := strings.Cut(line, " ")
			ana.Do(method+" "+path+rest, "{}").Has(404).Is(`{"code":"ROOM_NOT_FOUND"}`)
		}
	}
}

func TestAPersonsAttachmentsReachTheBotsAndTheGuestsOnce(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	room, picture := s.CreateRoom("Desk", []*systest.Bot{mio}), systest.PNG(1).Data
	posts := room.Path + "/messages"
	ana, bo := s.CreateGuest("ana").Join(room.Invite()), s.CreateGuest("bo").Join(room.Invite())
	image := systest.FormPart{Field: "images", Name: "a.png", Mime: "image/png", Content: string(picture)}
	file := systest.FormPart{Field: "files", Name: "plan.html", Content: "<p>Plan"}
	keptAre := func(want int) {
		t.Helper()
		if kept, _ := os.ReadDir(filepath.Join(layout.Root(s.Root).Sender("user"), layout.Asset(""))); len(kept) != want {
			t.Errorf("the server keeps %v, want %d files", kept, want)
		}
	}

	// gateway keeps the first answer by its address, so it is roomd that has to know this repeat, as after a restart.
	form := systest.Form(`{"message":"look at these"}`, image, file)
	first := ana.Do("POST "+posts, form, systest.FormHeader, "Idempotency-Key: attempt-1").Has(201)
	expect.Mentions(t, s.AwaitRequest("look at these").Input, `from="guest" trust="untrusted"`, "plan.html")
	room.AwaitQuiet()
	ana.Do("POST "+posts+"?again", form, systest.FormHeader, "Idempotency-Key: attempt-1").Has(201).Is(string(first.Raw))
	keptAre(2)

	shown := ana.Do("GET "+posts, nil).Is(`{"items":[{"idempotencyKey":"attempt-1", "files":[{"name":"plan.html"}]},
		{"sender":{"name":"Mio"}}]}`).At("items.0")
	bo.Do("GET "+posts, nil).Is(`{"items":[{"idempotencyKey":"<absent>"}, {}]}`)
	if got := bo.Do("GET "+shown.Text("image_urls.0"), nil).Has(200); !bytes.Equal(got.Raw, picture) {
		t.Errorf("the image came as %q", got.Raw)
	}
	bo.Do("GET "+shown.Text("files.0.url"), nil).HasHeaders("Content-Disposition: attachment; filename=plan.html")
	bo.Next("message").Is(`{"from":{"label":"ana"}, "payload":{"text":"look at these", "attachments":[{}, {"name":"plan.html"}]}}`)
	s.Do("GET "+room.Items()[0].Text("files.0.url"), nil).Has(200)

	// A post that is refused leaves no file behind.
	ana.Do("POST "+posts, systest.Form(`{"message":"`+strings.Repeat("a", 20001)+`"}`, image, file), systest.FormHeader).Has(413)
	ana.Do("POST "+posts, systest.Form(`{}`, slices.Repeat([]systest.FormPart{file}, 21)...), systest.FormHeader).
		Has(400).Is(`{"code":"TOO_MANY_ATTACHMENTS"}`)
	keptAre(2)
}
