package notifications_test

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"bellteam/internal/test/cloudtest"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// notifyOwner has a bot write to the owner, and gives the message's id.
func notifyOwner(bot *systest.Bot) string { return notifyOwnerFrom(bot.Seat()) }

func notifyOwnerFrom(seat *systest.Seat) string {
	return seat.Call("sendmessage", systest.Object{"target": "user", "message": "private words"}).Text("delivery_id")
}

func TestWhatIsForTheOwnerIsPushedWithoutItsWords(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t, "--permissions", "auto")
	cloud.SetUpApple()
	phone, laptop := cloud.Phone("a"), cloud.Browser("laptop")
	tablet := cloud.Phone("b", systest.Object{"environment": "development", "language": "ja-JP"})
	mio := s.CreateBot("Mio", "claude")

	mio.Ask("[[say private interim]] [[sh true]] [[say private answer]]")
	id := mio.AwaitItem(`{"message":"private answer"}`).Text("id")
	first := phone.Next().Is(`{"host":"api.push.apple.com",
		"headers":{"Apns-Push-Type":"alert", "Apns-Priority":"10", "Apns-Collapse-Id":%[2]q, "Apns-Expiration":"*"},
		"payload":{
			"aps":{"alert":{"title":"Mio", "body":"New reply"}, "sound":"default", "mutable-content":1, "thread-id":"https://bell.example/bots/%[1]s"},
			"bellteam":{"server":"https://bell.example", "kind":"reply", "botId":%[1]q, "roomId":null, "sender":{"id":%[1]q, "name":"Mio"},
				"roomName":null, "messageId":%[2]q, "requestId":null}}}`, mio.ID, id)
	tablet.Next().Is(`{"host":"api.sandbox.push.apple.com", "payload":{"aps":{"alert":{"body":"新しい返信があります"}}}}`)
	laptop.Next().Is(`{"headers":{"Ttl":"86400"}, "payload":{"title":"Mio", "body":"New reply", "path":"/bots/%s", "id":%q}}`, mio.ID, id)

	// Paused, the team starts no more turns. Neither a word between bots nor the owner's own post is pushed.
	s.Do("PATCH /api/control", `{"paused":true}`).Has(200)
	ren, empty := s.CreateBot("Ren", "claude"), s.CreateRoom("Empty", nil)
	ren.Seat().Call("sendmessage", systest.Object{"target": mio.ID, "message": "private aside"})
	empty.Send("private note")
	room := s.CreateRoom("Lab", []*systest.Bot{mio, ren})
	ren.Seat().Call("sendroommessage", systest.Object{"room": room.ID, "message": "private post"})
	phone.Next().Is(`{"headers":{"Authorization":%q}, "payload":{"aps":{"alert":{"title":"Ren · Lab"}, "thread-id":"*/rooms/%[2]s"},
		"bellteam":{"kind":"reply", "botId":%[3]q, "roomId":%[2]q, "roomName":"Lab"}}}`, first.Text("headers.Authorization"), room.ID, ren.ID)
	laptop.Next().Is(`{"payload":{"path":"/rooms/%s"}}`, room.ID)

	ren.Seat().Call("ask_owner", systest.Object{"question": "private question", "options": []string{"private yes", "private no"}})
	phone.Next().Is(`{"payload":{"bellteam":{"kind":"owner_question", "botId":%q, "requestId":null}}}`, ren.ID)
	laptop.Next().Is(`{"payload":{"body":"Has a question for you", "path":"/inbox"}}`)
	asked := ren.Seat().Call("request_secret", systest.Object{"toolId": "private", "label": "private key", "message": "private reason", "roomId": room.ID})
	phone.Next().Is(`{"payload":{"bellteam":{"kind":"secret_request", "roomId":%q, "requestId":%q}}}`, room.ID, asked.Text("request.id"))

	systest.WriteFile(t, filepath.Join(ren.Dir, "bot.json"), "private rubbish")
	s.Get("/api/bots")
	phone.Next().Is(`{"payload":{"aps":{"alert":{"body":"Something needs your attention"}}, "bellteam":{"kind":"notice"}}}`)

	for _, push := range append(cloud.Pushes(phone.To), cloud.Pushes(laptop.To)...) {
		if strings.Contains(string(push.Payload), "private") {
			t.Errorf("a push holds someone's words: %s", push.Payload)
		}
	}
}

func TestAGuestsPostIsPushedOnlyIfItMentionsTheOwner(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	laptop, room, ana := cloud.Browser("laptop"), s.CreateRoom("Lab", nil), s.CreateGuest("ana")

	// Pushes keep their order, so one for an earlier post would come first.
	theirs := ana.Start(systest.Citing("pair"))
	s.CreateGuest("bo").Join(theirs.Joined.Text("join_code")).Say("@owner is not in this room")
	visitor := ana.Join(room.Invite())
	visitor.Say("just talking")
	visitor.Say("@owner, look")
	laptop.Next().Is(`{"payload":{"kind":"mention", "title":"ana · Lab", "body":"Mentioned you", "path":"/rooms/%s"}}`, room.ID)
}

func TestAMuteSilencesRepliesAndQuietHoursEverything(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	laptop := cloud.Browser("laptop")
	mio, ren := s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")
	room := s.CreateRoom("Lab", []*systest.Bot{mio})
	s.Do("PUT /api/bots/nobody/mute", `{"muted":true}`).Refuses(404, "BOT_NOT_FOUND")
	s.Do("PUT "+mio.Path+"/mute", `{}`).Refuses(400, "MUTE_INVALID")
	s.Do("PUT "+mio.Path+"/mute", `{"muted":true}`).Has(200)
	s.Do("PUT "+room.Path+"/mute", `{"muted":true}`).Has(200)
	s.Get("/api/notifications/silence").Is(`{"quietHours":{"from":"", "until":""}, "muted":["bots/%s", "rooms/%s"]}`, mio.ID, room.ID)

	mio.Seat().Call("sendroommessage", systest.Object{"room": room.ID, "message": "muted"})
	notifyOwner(mio)
	mio.Seat().Call("ask_owner", systest.Object{"question": "Which?", "options": []string{"one", "two"}})
	laptop.Next().Is(`{"payload":{"kind":"owner_question"}}`)
	mio.Seat().Call("sendroommessage", systest.Object{"room": room.ID, "message": "@owner, look"})
	laptop.Next().Is(`{"payload":{"kind":"mention", "path":"/rooms/%s"}}`, room.ID)
	s.Do("PUT "+mio.Path+"/mute", `{"muted":false}`).Has(200)
	id := notifyOwner(mio)
	laptop.Next().Is(`{"payload":{"id":%q}}`, id)

	for _, bad := range []string{`{"from":"22:00"}`, `{"from":"25:00", "until":"07:00"}`, `{"from":"7:00", "until":"07:00"}`, `{"start":"22:00"}`} {
		s.Do("PUT /api/notifications/quiet-hours", bad).Refuses(400, "QUIET_HOURS_INVALID")
	}
	s.Do("PATCH /api/owner", `{"timezone":"Asia/Tokyo"}`).Has(200)
	tokyo := time.Now().In(time.FixedZone("", 9*3600))
	s.Do("PUT /api/notifications/quiet-hours", systest.Object{"from": tokyo.Add(-time.Hour).Format("15:04"), "until": tokyo.Add(time.Hour).Format("15:04")}).Has(200)
	before := pushPosition(t, s)
	notifyOwner(ren)
	systest.Eventually(t, func() error {
		if pushPosition(t, s) == before {
			return fmt.Errorf("notifyd still stands at %d", before)
		}
		return nil
	})
	s.Do("POST /api/notifications/test", nil).Has(200)
	laptop.Next().Is(`{"payload":{"kind":"test"}}`)
}

func TestARestartedNotifydMissesNothingAndStormsNobody(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	laptop, mio, ren := cloud.Browser("laptop"), s.CreateBot("Mio", "claude"), s.CreateBot("Ren", "claude")

	// The service never answers, and the chat goes on all the same.
	cloud.AnswerFor(laptop.To, cloudtest.Answer{Wait: make(chan struct{})})
	cutOff := notifyOwner(ren)
	topic := laptop.Next().Is(`{"payload":{"id":%q}}`, cutOff).Text("headers.Topic")
	// The supervisor is held still, or it would replace notifyd before all twelve are sent.
	notifyd, seat := s.Daemon("notifyd"), mio.Seat()
	expect.NoError(t, syscall.Kill(s.PID(), syscall.SIGSTOP), syscall.Kill(notifyd.PID, syscall.SIGKILL))
	cloud.AnswerFor(laptop.To, cloudtest.Answer{})
	var last string
	for range 12 {
		last = notifyOwnerFrom(seat)
	}
	expect.NoError(t, syscall.Kill(s.PID(), syscall.SIGCONT))

	laptop.Next().Is(`{"headers":{"Topic":%q}, "payload":{"id":%q}}`, topic, cutOff)
	laptop.Next().Is(`{"payload":{"id":%q}}`, last)
	fresh := notifyOwner(ren)
	laptop.Next().Is(`{"payload":{"id":%q}}`, fresh)
}

func TestEachRejectionOfAPushIsTreatedAsItDeserves(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	cloud.SetUpApple()
	gone := func(since time.Time) string {
		return fmt.Sprintf(`{"reason":"Unregistered", "timestamp":%d}`, since.UnixMilli())
	}
	for _, c := range []struct {
		device *systest.Device
		status int
		body   string
	}{
		{cloud.Phone("1"), 410, gone(time.Now().Add(time.Hour))},
		{cloud.Phone("2"), 410, gone(time.Now().Add(-time.Hour))},
		{cloud.Phone("3"), 400, `{"reason":"BadDeviceToken"}`},
		{cloud.Phone("4"), 400, `{"reason":"DeviceTokenNotForTopic"}`},
		{cloud.Phone("5"), 429, `{"reason":"TooManyRequests"}`},
		{cloud.Browser("gone"), 410, ""},
		{cloud.Browser("unknown"), 404, ""},
		{cloud.Browser("busy"), 503, ""},
	} {
		cloud.AnswerFor(c.device.To, cloudtest.Answer{Status: c.status, Body: c.body})
	}
	s.Do("POST /api/notifications/test", nil).Has(200).Is(`{"devices":[
		{"name":"2", "error":"<absent>"}, {"name":"3", "error":{"code":"PUSH_REFUSED", "message":"*BadDeviceToken*"}},
		{"name":"4", "error":{"code":"PUSH_REFUSED"}}, {"name":"5", "error":{"code":"PUSH_SERVICE_UNREACHABLE"}},
		{"name":"busy", "kind":"browser", "error":{"code":"PUSH_SERVICE_UNREACHABLE"}, "address":"<absent>", "keys":"<absent>"}]}`)
	if tries := len(cloud.Pushes("busy")); tries != 1 {
		t.Errorf("a push was tried %d times", tries)
	}
	s.Get("/api/diagnostics").Is(`{"diagnostics":[{"category":"SERVER_PUSH_SEND_FAILED", "severity":"warn", "diagnostic_log_version":"server"}]}`)

	for _, device := range s.Get("/api/notifications/devices").List("devices")[1:] {
		s.Do("DELETE /api/notifications/devices/"+device.Text("id"), nil).Has(204)
	}
	cloud.AnswerFor(strings.Repeat("2", 64), cloudtest.Answer{})
	wrong := cloud.ApnsKey()
	wrong["keyId"] = "OTHERKEY00"
	s.Do("PUT /api/notifications/apns", wrong).Has(200)
	s.Do("POST /api/notifications/test", nil).Is(`{"devices":[{"error":{"code":"PUSH_CONFIGURATION_INVALID", "message":"*InvalidProviderToken*"}}]}`)
	s.Get("/api/notices").Is(`{"notices":[{"code":"PUSH_CONFIGURATION_INVALID"}]}`)
	s.Get("/api/diagnostics?limit=1").Is(`{"diagnostics":[{"category":"SERVER_PUSH_UNAVAILABLE", "severity":"high"}]}`)
	cloud.SetUpApple()
	systest.Eventually(t, func() error {
		s.Do("POST /api/notifications/test", nil).Has(200)
		return s.Get("/api/notices").Fits(`{"notices":[]}`)
	})
}

func TestDevicesAndKeysAreCheckedAsTheyComeIn(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	token := strings.Repeat("a", 64)
	phone := systest.Object{"token": token, "environment": "development", "server": "http://nas.local:4180"}
	s.Get("/api/notifications").Is(`{"configured":false, "environments":[], "error":"<absent>"}`)
	s.Do("POST /api/notifications/devices", phone).Refuses(503, "PUSH_NOT_CONFIGURED")

	refuseEach := func(line string, good systest.Object, code string, bad map[string][]any) {
		t.Helper()
		for key, values := range bad {
			for _, value := range values {
				body := maps.Clone(good)
				body[key] = value
				s.Do(line, body).Refuses(400, code)
			}
		}
	}
	refuseEach("POST /api/notifications/devices", phone, "PUSH_DEVICE_INVALID", map[string][]any{
		"token":       {nil, 7, "abc", strings.ToUpper(token), token + "/../a", strings.Repeat("a", 513)},
		"environment": {nil, "sandbox"}, "previousToken": {"xyz"}, "signedTransaction": {"no jws"},
		"server": {nil, "http://bell.example", "https://bell.example/path", "https://me@bell.example", "ftp://nas"},
	})
	laptop := cloud.Subscription("laptop")
	refuseEach("POST /api/notifications/browsers", laptop, "PUSH_ENDPOINT_INVALID", map[string][]any{
		"endpoint": {nil, s.URL, strings.Replace(s.URL, "http:", "https:", 1)},
	})
	refuseEach("POST /api/notifications/browsers", laptop, "PUSH_DEVICE_INVALID", map[string][]any{"keys": {nil, systest.Object{"p256dh": "AAAA", "auth": "AAAA"}}})
	refuseEach("PUT /api/notifications/apns", cloud.ApnsKey(), "PUSH_KEY_INVALID", map[string][]any{
		"key": {nil, "not a key"}, "keyId": {"../../1234"}, "teamId": {"short"}, "topic": {"no bundle"}, "environment": {"sandbox"},
	})

	// Files made by hand count, as people save them.
	dir := filepath.Join(s.Root, "server", "apns")
	expect.NoError(t, os.MkdirAll(dir, 0o700))
	systest.WriteFile(t, filepath.Join(dir, "config.json"),
		"\ufeff{\"TeamID\":\" team123456\", \"topic\":\"com.example.bellteam\",\r\n\"keys\":{\"Production\":{\"keyId\":\"KEY1234567\", \"file\":\"push.p8\"}}}")
	s.Do("PATCH /api/settings/notifications", `{"enabled":true}`).Has(200)
	s.Get("/api/notifications").Is(`{"configured":false, "error":{"code":"PUSH_CONFIGURATION_INVALID", "message":"*push.p8*"}}`)
	systest.WriteFile(t, filepath.Join(dir, "push.p8"), "\ufeff"+strings.ReplaceAll(cloud.AppleKey(), "\n", "\r\n"))
	s.Get("/api/notifications").Is(`{"configured":true, "environments":["production"]}`)
	s.Do("POST /api/notifications/devices", phone).Refuses(503, "PUSH_ENVIRONMENT_UNAVAILABLE")

	cloud.Phone("a")
	renewed := cloud.Phone("b", systest.Object{"previousToken": token})
	s.Do("POST /api/notifications/test", nil).Is(`{"devices":[{"name":"b", "error":"<absent>"}]}`)
	renewed.Next().Is(`{"payload":{"bellteam":{"kind":"test", "botId":null, "sender":null}}}`)
	s.Do("POST /api/notifications/unregister", systest.Object{"token": renewed.To}).Has(200).Is(`{"registered":false}`)
	s.Get("/api/notifications/devices").Is(`{"devices":[]}`)
	s.Get("/api/notifications/apns").Is(`{"teamId":"TEAM123456", "keyIds":{"production":"KEY1234567"}}`)
	s.Do("DELETE /api/notifications/apns", nil).Has(204)
	s.Get("/api/notifications").Is(`{"configured":false}`)
}

func TestTheRelayGetsThePushesOfDevicesWithAPurchase(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	for _, bad := range []string{cloudtest.Vendor + "/v1", "http://vendor.example"} {
		s.Do("PATCH /api/settings/notifications", systest.Object{"values": systest.Object{"relayUrl": bad}}).Refuses(400, "FEATURE_VALUE_INVALID", "relayUrl")
	}
	s.Do("PATCH /api/settings/notifications", systest.Object{"enabled": true, "values": systest.Object{"relayUrl": cloudtest.Vendor}}).Has(200)
	s.Get("/api/notifications").Is(`{"configured":true, "environments":["production"]}`)
	paid := cloud.Phone("a", systest.Object{"signedTransaction": cloudtest.Purchase})
	cloud.Phone("b")
	cloud.Phone("c", systest.Object{"signedTransaction": "some.other.purchase"})

	id := notifyOwner(s.CreateBot("Mio", "claude"))
	paid.Next().Is(`{"host":"vendor.example", "payload":{"id":%q, "device":{"environment":"production", "server":"https://bell.example"},
		"payload":{"aps":{"alert":{"title":"Mio"}}, "bellteam":{"kind":"reply"}}}}`, id)
	s.Do("POST /api/notifications/test", nil).Is(`{"devices":[
		{"error":"<absent>"}, {"error":{"code":"PUSH_NOT_CONFIGURED"}}, {"error":{"code":"PUSH_REFUSED", "message":"*INVALID_TRANSACTION*"}}]}`)
}

// pushPosition is how far notifyd has dealt with deliverd's alerts. Nothing else shows that it chose to send nothing.
func pushPosition(t *testing.T, s *systest.Server) (position int64) {
	db, err := sql.Open("sqlite", "file:"+filepath.Join(s.Root, "state", "notifyd.db")+"?mode=ro&_pragma=busy_timeout(5000)")
	expect.NoError(t, err)
	defer db.Close()
	expect.NoError(t, db.QueryRow(`SELECT coalesce(max(position), 0) FROM positions WHERE log = 'deliverd'`).Scan(&position))
	return position
}

func TestThePushWithTheLongestNamesFitsFirefoxOnAndroid(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	phone := cloud.Browser("android")
	name := strings.Repeat("<", 100) // JSON takes six bytes for each.
	bot := s.CreateBot(name, "claude")
	room := s.CreateRoom(name, []*systest.Bot{bot})

	bot.Seat().Call("sendroommessage", systest.Object{"room": room.ID, "message": "@owner, look"})

	phone.Next().Is(`{"payload":{"kind":"mention", "title":"<<<* · <<<*"}}`)
}
