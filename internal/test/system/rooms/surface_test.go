package rooms_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func TestASurfaceKeepsItemsFramesAndVersionsAcrossARestart(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	path, events := room.Path+"/surface", s.DetailEvents()
	put := func(key, body string) string {
		t.Helper()
		return string(s.Do("PUT "+path+"/"+key, body).Has(200).At("cursor").Raw)
	}

	first := mio.Seat().Call("write_surface", systest.Object{"roomId": room.ID, "key": "plan", "kind": "text", "title": "Plan", "body": "Ship it."}).At("cursor")
	events.Await("changed", `{"kind":"surface", "id":%q}`, room.ID)
	s.Get(path).Is(`{"cursor":%s, "window":"newest", "next":null, "frames":[], "items":[{"trust":"team", "origin":{"memberId":%q, "label":"Mio"},
		"data":{"key":"plan", "kind":"text", "title":"Plan", "body":"Ship it.", "ends":null, "blob":null, "shape":null, "locked":null,
		"placement":{"x":0, "y":0, "w":320, "h":200}, "cursor":%[1]s, "at":"<time>", "created_at":"<time>", "changed_at":"<time>", "approved_by":null}}]}`, first.Raw, mio.ID)

	s.Do("PUT "+path, `{"items":[
		{"key":"now", "kind":"frame", "title":"Now", "placement":{"x":0, "y":1000, "w":760, "h":280}},
		{"key":"site", "kind":"link", "body":"https://example.com/a", "frame":1},
		{"key":"flow", "kind":"diagram", "body":"graph LR; a-->b", "frame":1},
		{"key":"mark", "kind":"shape", "shape":{"form":"arrow", "color":"#F80", "flip":true}, "placement":{"x":-200, "y":0, "w":100, "h":50}},
		{"key":"why", "kind":"connector", "ends":{"from":"plan", "to":"site"}}]}`).Has(200).Is(`{"count":5}`)
	s.Do("PUT "+path+"/more", `{"kind":"text", "body":"x", "frame":1}`).Refuses(409, "SURFACE_FULL", "Frame 1")
	s.Do("PUT "+path, `{"items":[{"key":"plan", "remove":true},
		{"key":"later", "kind":"frame", "title":"Later", "placement":{"x":700, "y":1000, "w":99, "h":99}}]}`).Refuses(409, "SURFACE_FRAMES_OVERLAP", "later")

	put("now", `{"placement":{"x":100, "y":2000}}`)
	put("plan", `{"kind":"text", "body":"Wait."}`)
	s.Do("DELETE "+path+"/plan", nil).Has(200)
	s.Stop()
	s.Start()
	s.Get(path).Is(`{"window":"frame:1", "frames":[{"data":{"number":1, "key":"now", "title":"Now", "locked":true, "count":2}}], "items":[
		{"data":{"key":"site", "placement":{"x":140, "y":2040}}}, {"data":{"key":"flow", "body":"graph LR; a-->b", "placement":{"x":500, "y":2040}}},
		{"data":{"key":"why"}}]}`)
	s.Get(path + "?window=unframed").Is(`{"items":[{"data":{"shape":{"form":"arrow", "color":"#ff8800", "flip":true}}}]}`)
	s.Get(path + "?window=region:460,2000,100,100").Is(`{"items":[{"data":{"key":"flow"}}]}`)

	restored := put("plan", fmt.Sprintf(`{"restore":%s}`, first.Raw))
	moved := put("plan", `{"placement":{"x":5, "y":6}}`)
	s.Get(path + "?window=key:plan").Is(`{"items":[{"origin":{"label":"Mio"}, "data":{"body":"Ship it.", "approved_by":{"member_id":"user"}}}, {"data":{"key":"why"}}]}`)
	s.Get(path+"/plan/versions").Is(`{"more":false, "versions":[{"item":{"cursor":%s}}, {"removed":true}, {"item":{"body":"Wait."}}, {"item":{"body":"Ship it."}}]}`, restored)
	s.Get(path+"-changes?after="+restored).Is(`{"versions":[{"item":{"cursor":%s, "placement":{"x":5, "y":6, "w":320, "h":200}}}]}`, moved)

	s.CreateBot("Ren", "claude").Seat().Refused("read_surface", systest.Object{"roomId": room.ID}, "ROOM_MEMBER_REQUIRED")
}

func TestABadSurfaceWriteIsRefusedByItsCause(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	path := s.CreateRoom("Desk", nil).Path + "/surface"
	const box = `"placement":{"x":0, "y":0, "w":9, "h":9}`
	for body, cause := range map[string]string{
		`{"kind":"note", "body":"x"}`:                                    "kind must be",
		`{"kind":"text"}`:                                                "needs body",
		`{"kind":"text", "body":"x", "cursor":3}`:                        "cursor",
		`{"kind":"text", "body":"x", "shape":{"form":"rect"}}`:           "takes no shape",
		`{"kind":"text", "body":"` + strings.Repeat("😀", 4001) + `"}`:    "8002",
		`{"kind":"text", "body":"x", "placement":{"x":1}}`:               "x and y",
		`{"kind":"text", "body":"x", "placement":{"x":1e300, "y":0}}`:    "within",
		`{"kind":"text", "body":"x", "placement":{"x":0, "y":0, "w":0}}`: "above 0",
		`{"kind":"link", "body":"javascript:alert(1)"}`:                  "http",
		`{"kind":"html"}`: "body or a blob",
		`{"kind":"connector", "ends":{"from":"a", "to":"b"}}`:                `"a"`,
		`{"kind":"frame", "title":"F", "placement":{"x":0, "y":0}}`:          "w and h",
		`{"kind":"shape", "shape":{"form":"rect", "flip":true},` + box + `}`: "flip",
		`{"kind":"shape", "shape":{"form":"rect", "color":"x"},` + box + `}`: "color",
		`{"restore":1, "body":"x"}`:                                          "takes no body",
	} {
		s.Do("PUT "+path+"/item", body).Refuses(400, "SURFACE_ITEM_INVALID", cause)
	}
	s.Do("PUT "+path+"/Item", `{"kind":"text", "body":"x"}`).Refuses(400, "SURFACE_ITEM_INVALID", "key")
	s.Do("PUT "+path+"/item", `{"restore":1}`).Refuses(404, "SURFACE_VERSION_NOT_FOUND")
	s.Do("DELETE "+path+"/item", nil).Refuses(404, "SURFACE_ITEM_NOT_FOUND")
	s.Do("GET "+path+"?window=all", nil).Refuses(400, "SURFACE_WINDOW_INVALID", "frame:N")
	s.Do("GET "+path+"?next=x", nil).Refuses(400, "SURFACE_WINDOW_INVALID", "next")
	s.Do("GET "+path+"?window=frame:1", nil).Refuses(404, "SURFACE_FRAME_NOT_FOUND")
	s.Get(path).Is(`{"cursor":0, "items":[]}`)
}

func TestABlobHasTheTypeOfItsBytesAndIsNeverServedAsAPage(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio := s.CreateBot("Mio", "claude")
	room := s.CreateRoom("Desk", []*systest.Bot{mio})
	blobs, page := room.Path+"/blobs", "<!doctype html><script>alert(1)</script>"

	picture := s.Do("POST "+blobs+"?name=..%2F図%0A.png", string(systest.PNG(1).Data), "Content-Type: application/octet-stream").Has(201).
		Is(`{"type":"image/png", "name":"..図.png", "bytes":%d}`, len(systest.PNG(1).Data)).Text("blob_id")
	s.Do("GET "+blobs+"/"+picture, nil).HasHeaders("Content-Type: image/png", "Content-Disposition: inline*")
	s.Do("GET "+blobs+"/"+picture, nil, `If-None-Match: "`+picture+`"`).Has(304)

	fake := s.Do("POST "+blobs+"?name=a.png", page, "Content-Type: image/png").Has(201).Is(`{"type":"application/octet-stream"}`).Text("blob_id")
	s.Do("PUT "+room.Path+"/surface/a", systest.Object{"kind": "image", "blob": systest.Object{"id": fake}}).Refuses(400, "SURFACE_ITEM_INVALID", "as a file")

	html := s.Do("POST "+blobs+"?name=a.html", page, "Content-Type: Text/HTML; charset=utf-8").Has(201).Is(`{"type":"text/html"}`).Text("blob_id")
	s.Do("PUT "+room.Path+"/surface/a", systest.Object{"kind": "html", "blob": systest.Object{"id": html}}).Has(200)
	s.Do("GET "+blobs+"/"+html, nil).HasHeaders("Content-Type: application/octet-stream", "Content-Disposition: attachment; filename=a.html",
		"Content-Security-Policy: sandbox*", "X-Content-Type-Options: nosniff")

	s.Do("GET "+s.CreateRoom("Other", nil).Path+"/blobs/"+html, nil).Refuses(404, "BLOB_NOT_FOUND")
	s.Do("POST "+blobs, page).Refuses(400, "BLOB_INVALID", "name")
	s.Do("POST "+blobs+"?name=big", strings.Repeat("x", 25<<20+1)).Refuses(400, "BLOB_TOO_LARGE", "25 MiB")

	outside := filepath.Join(t.TempDir(), "private.txt")
	systest.WriteFile(t, outside, "private")
	expect.NoError(t, os.Symlink(outside, filepath.Join(mio.Dir, "link.txt")))
	for _, file := range []string{outside, "link.txt", "../../rooms/" + room.ID + "/room.json"} {
		mio.Seat().Refused("write_surface", systest.Object{"roomId": room.ID, "key": "b", "kind": "file", "file": file}, "FILE_", "folder")
	}
}
