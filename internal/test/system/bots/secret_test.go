package bots_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// filesHolding lists the files under dir that hold the text.
func filesHolding(t *testing.T, dir, text string) (paths []string) {
	t.Helper()
	expect.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() {
			return nil
		}
		// A CLI that is still running removes files of its own.
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
			paths = append(paths, path)
		}
		return nil
	}))
	return paths
}

func TestASubmittedSecretIsInNoFileButItsOwn(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		const token = "sk-7f3a9c1e5b"
		const value = " " + token + "\r\n鍵\n"
		stream := s.DetailEvents()
		bot.Ask(`[[tool request_secret {"toolId":"weather", "label":"API key", "message":"For forecasts"}]] [[say Asked.]]`)
		id := bot.AwaitItem(`{"kind":"secret_request"}`).Is(`{"direction":"incoming", "sender":{"id":%q, "name":"Mio"},
			"secret_request":{"id":"<uuid>", "botId":%[1]q, "roomId":null, "toolId":"weather", "label":"API key", "message":"For forecasts",
				"at":"<time>", "status":"pending", "path":"<absent>"}}`, bot.ID).Text("id")
		request, path := "/api/secret-requests/"+id, filepath.Join(s.Root, "shared", "tools", "weather", "secrets", id)

		replies := []systest.JSON{
			s.Do("POST "+request+"/submit", systest.Object{"value": token + "\x00"}).Has(400),
			s.Do("POST "+request+"/submit", `{"value":"`+token+`" `+token+`}`).Has(400),
			s.Do("POST /api/cards/"+id+"/answer", systest.Object{"text": token}).Has(400),
			s.Do("POST "+request+"/submit", systest.Object{"value": value}).Has(200).Is(`{"request":{"status":"submitted", "path":%q}}`, path),
			s.Do("POST "+request+"/submit", systest.Object{"value": token + "-late"}).Has(409).Is(`{"error":"SECRET_REQUEST_CLOSED"}`),
		}
		bot.ChatIs("owner: *", "secret_request: API key", "bot: Asked.", "owner: > API key\n\n*"+path+"*", "bot: echo: *"+path+"*")
		if got := bot.Ask("[[sh wc -c < " + path + "]]"); !strings.Contains(got, "20") {
			t.Errorf("the bot's count of the file's bytes is %q", got)
		}
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || systest.ReadFile(t, path) != value {
			t.Errorf("the file is not private, or not the value as it was sent: %v, %v", info, err)
		}

		seat := bot.Seat()
		replies = append(replies, s.Get(bot.Path+"/export"), s.Get(request), s.Get("/api/cards/"+id), seat.Call("list_messages", nil),
			seat.Call("get_secret_request", systest.Object{"requestId": id}).Is(`{"request":{"status":"submitted", "path":%q, "notification":"sent"}}`, path))
		seat.Call("sendmessage", systest.Object{"target": "user", "message": "The end."})
		for event, ok := stream.Next(); ok && !bytes.Contains(event.Raw, []byte("The end.")); event, ok = stream.Next() {
			replies = append(replies, event.JSON)
		}
		for _, reply := range replies {
			if bytes.Contains(reply.Raw, []byte(token)) {
				t.Errorf("the secret is in %s", reply.Raw)
			}
		}
		for _, asked := range s.Model.Requests() {
			if strings.Contains(asked.Text(), token) {
				t.Error("the model was sent the secret")
			}
		}
		// First with the databases' journals, and then with what a stop writes out.
		for _, next := range []func(){s.Stop, func() {}} {
			if found := filesHolding(t, filepath.Dir(s.Root), token); !slices.Equal(found, []string{filepath.Join(s.Root, "given", bot.ID, "secrets", id)}) {
				t.Errorf("the secret is in %q", found)
			}
			next()
		}
	})
}

func TestASecretRequestIsItsBotsOwnAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude")
	seat := bot.Seat()
	arguments := func(key string, value any) systest.Object {
		all := systest.Object{"toolId": "mail", "label": "Password", "message": "To read mail"}
		all[key] = value
		return all
	}
	for _, bad := range []systest.Object{
		arguments("toolId", "../bots"), arguments("toolId", "Mail"), arguments("toolId", "mail\n"), arguments("toolId", strings.Repeat("a", 65)),
		arguments("label", " "), arguments("label", strings.Repeat("a", 81)), arguments("message", strings.Repeat("a", 1001)),
	} {
		seat.Refused("request_secret", bad, "SECRET_REQUEST_INVALID")
	}
	seat.Refused("request_secret", arguments("path", "/tmp/x"), "TOOL_ARGUMENT_INVALID", "path")

	id := seat.Call("request_secret", arguments("toolId", "mail")).Text("request.id")
	request := "/api/secret-requests/" + id
	s.CreateBot("Ren", "claude").Seat().Refused("get_secret_request", systest.Object{"requestId": id}, "SECRET_REQUEST_NOT_FOUND")
	s.Do("GET /api/secret-requests/unknown", nil).Refuses(404, "SECRET_REQUEST_NOT_FOUND")
	s.Do("GET /api/owner-questions/"+id, nil).Refuses(404, "OWNER_QUESTION_NOT_FOUND")
	for _, value := range []any{"", 7, strings.Repeat("a", 16385)} {
		s.Do("POST "+request+"/submit", systest.Object{"value": value}).Refuses(400, "SECRET_VALUE_INVALID")
	}
	s.Do("POST "+request+"/submit", `{"value":"a"}`, "Content-Type: text/plain").Refuses(400, "SECRET_REQUEST_INVALID")

	systest.WriteFile(t, filepath.Join(s.Root, "shared", "tools", "mail"), "a file in the folder's place")
	s.Do("POST "+request+"/submit", `{"value":"a"}`).Refuses(500, "SECRET_OPERATION_FAILED", "still open")

	s.Do("POST "+request+"/cancel", `{}`).Has(200).Is(`{"request":{"status":"cancelled", "path":"<absent>"}}`)
	s.Do("POST "+request+"/submit", `{"value":"a"}`).Refuses(409, "SECRET_REQUEST_CLOSED")
	bot.ChatIs("secret_request: Password", "owner: > Password\n\n*cancelled*"+id, "bot: echo: *")
}

func TestASecretCanBeRequestedInARoom(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Ops", []*systest.Bot{mio})
	inRoom := func(id string) systest.Object {
		return systest.Object{"toolId": "deploy", "label": "Token", "message": "To deploy", "roomId": id}
	}
	ren.Seat().Refused("request_secret", inRoom(room.ID), "SECRET_ROOM_INVALID")
	seat := mio.Seat()
	seat.Refused("request_secret", inRoom("room-unknown"), "SECRET_ROOM_INVALID")

	id := seat.Call("request_secret", inRoom(room.ID)).Is(`{"request":{"roomId":%q, "status":"pending"}}`, room.ID).Text("request.id")
	room.Item(id).Is(`{"kind":"secret_request", "direction":"incoming", "sender":{"id":%q, "name":"Mio"}, "secret_request":{"status":"pending"}}`, mio.ID)
	s.Get("/api/rooms").Is(`{"rooms":[{"openCards":1}]}`)
	s.Get("/api/cards").Is(`{"cards":[{"id":%q, "roomId":%q}]}`, id, room.ID)
	mio.ChatIs()
	seat.Refused("respond_to_room", systest.Object{"action": "reply", "messageId": id, "message": "Hm."}, "ROOM_RESPONSE_CONTEXT_MISSING")

	// roomd misses the answer, and has to catch up.
	stopped := s.SignalDaemon("roomd", syscall.SIGSTOP)
	s.Do("POST /api/secret-requests/"+id+"/submit", `{"value":"abc"}`).Has(200)
	expect.NoError(t, syscall.Kill(stopped.PID, syscall.SIGKILL))
	s.AwaitReady("roomd", stopped.PID)
	systest.Eventually(t, func() error { return room.Item(id).Fits(`{"secret_request":{"status":"submitted"}}`) })
	s.Get("/api/rooms").Is(`{"rooms":[{"openCards":0}]}`)
	seat.Call("list_room_messages", systest.Object{"roomId": room.ID}).Is(`{"items":[{"kind":"secret_request", "secret_request":"<absent>"}]}`)
	mio.ChatIs("owner: > Token*roomId: "+room.ID, "bot: echo: *")
}

func TestASettingTakesItsSecretFromARequest(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--permissions", "auto")
	bot := s.CreateBot("Mio", "claude")
	seat := bot.Seat()
	request := func(toolID string) string {
		return seat.Call("request_secret", systest.Object{"toolId": toolID, "label": "Key", "message": "For Jev"}).Text("request.id")
	}
	with := func(feature, id string) systest.Object {
		return systest.Object{"featureId": feature, "enabled": true, "secretRequestId": id}
	}
	const key = "ts-4b1d9e77"
	right, forAnotherTool, pending := request("bellteam-settings"), request("mail"), request("bellteam-settings")
	s.Do("POST /api/secret-requests/"+right+"/submit", systest.Object{"value": key + "\n"}).Has(200)
	s.Do("POST /api/secret-requests/"+forAnotherTool+"/submit", `{"value":"other"}`).Has(200)

	for _, bad := range []systest.Object{with("routing", forAnotherTool), with("routing", pending), with("routing", "unknown"), with("notifications", right)} {
		seat.Refused("update_settings", bad, "FEATURE_SECRET_REQUEST_INVALID")
	}
	s.CreateBot("Ren", "claude").Seat().Refused("update_settings", with("routing", right), "FEATURE_SECRET_REQUEST_INVALID")

	bot.CallAllowed("update_settings", with("routing", right)).Is(`{"setting":{"status":"enabled", "fields":[{"key":"apiKey", "value":"", "configured":true}]}}`)
	want := []string{filepath.Join(s.Root, "given", bot.ID, "secrets", right), filepath.Join(s.Root, "server", "settings.json")}
	if found := filesHolding(t, s.Root, key); !slices.Equal(found, want) {
		t.Errorf("the key is in %q, want %q", found, want)
	}
}
