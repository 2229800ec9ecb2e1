package notifications_test

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
	pb "bellteam/proto/bellteam/v1"
)

func TestARealNtfyGetsABotsAnswerWhileOtherChannelsHangAndFail(t *testing.T) {
	t.Parallel()
	const secret = "hush4711token"
	s, ntfy := systest.Start(t, "--permissions", "auto"), systest.StartNtfy(t)
	var mended atomic.Bool
	var refused atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if strings.HasPrefix(r.URL.Path, "/hang") {
			<-r.Context().Done()
		} else if !mended.Load() {
			refused.Add(1)
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(func() { other.CloseClientConnections(); other.Close() })
	add := func(body fields) string {
		return "/api/channels/" + s.Do("POST /api/channels", body).Has(201).Is(`{"channel":{"url":"<absent>"}}`).Text("channel.id")
	}
	awaitTopic := func(topic string, want ...string) {
		t.Helper()
		systest.Eventually(t, func() error {
			all, err := ntfy.Messages(topic)
			var got []string
			for _, m := range all {
				got = append(got, m.Title+"|"+m.Message+"|"+m.Click)
			}
			if err == nil && strings.Join(got, "\n") != strings.Join(want, "\n") {
				err = fmt.Errorf("%s has %q, and not %q", topic, got, want)
			}
			return err
		})
	}
	mio := s.CreateBot("美緒", "claude")
	seat := mio.Seat()
	say := func(words string) { seat.Call("sendmessage", fields{"target": "user", "message": words}) }
	say("From before")

	for _, address := range []string{"", "https://hooks.example/" + secret, "logger://", "ntfy://" + secret, "slack://" + secret, "ntfy://a:%" + secret + "@b/c"} {
		answer := s.Do("POST /api/channels", fields{"url": address})
		answer.Refuses(400, "CHANNEL_URL_INVALID")
		expect.Equal(t, "the secret is in the refusal", strings.Contains(string(answer.Raw), secret), false)
	}
	s.Do("POST /api/channels", fields{"url": ntfy.URL("x"), "linkBase": "javascript:x"}).Refuses(400, "CHANNEL_INVALID", "linkBase")
	hanging := add(fields{"url": "generic+" + other.URL + "/hang/" + secret})
	add(fields{"url": ntfy.URL(secret), "withText": true})
	s.Do("POST /api/channels", fields{"url": ntfy.URL(secret)}).Refuses(409, "CHANNEL_EXISTS")
	unencrypted := add(fields{"url": strings.TrimSuffix(ntfy.URL("other"), "?scheme=http")})
	systest.CommandFails(t, s.Try("channel", "test", "ntfy-2"), `"ntfy-2"`, "?scheme=http")
	s.Do("DELETE "+unencrypted, nil).Has(204)
	systest.CommandFails(t, s.Try("channel", "test", "ntfy-2"), "no channel")
	command := s.Command("channel", "add", "--name", "Bare", "--language", "ja", "--link-base", "https://bell.example/")
	command.Stdin = strings.NewReader("\ufeff" + ntfy.URL("bare") + "\r\n")
	expect.NoError(t, command.Run())

	mio.Ask("[[say The figures are in.]]")
	chat := "|" + s.URL + "/bots/" + mio.ID
	heard := []string{"美緒|The figures are in." + chat}
	awaitTopic(secret, heard...)
	awaitTopic("bare", "美緒|新しい返信があります|https://bell.example/bots/"+mio.ID)
	s.Do("DELETE "+hanging, nil).Has(204)
	s.Do("POST "+hanging+"/test", nil).Refuses(404, "CHANNEL_NOT_FOUND")

	// A mute lets a card through, and quiet hours only a test.
	s.Run("channel", "remove", "bare")
	s.Do("PUT /api/bots/"+mio.ID+"/mute", `{"muted":true}`).Has(200)
	say("Muted")
	seat.Call("ask_owner", fields{"question": "Which day?", "options": []string{"Mon", "Tue"}})
	heard = append(heard, "美緒|Has a question for you|"+s.URL+"/inbox")
	awaitTopic(secret, heard...)
	s.Do("PUT /api/bots/"+mio.ID+"/mute", `{"muted":false}`).Has(200)

	// A failing channel is reported once, also across a restart.
	failing := add(fields{"url": "generic+" + other.URL + "/" + secret, "name": "Broken"})
	say("One")
	heard = append(heard, "美緒|One"+chat, "BellTeam|Notifications do not reach one of your channels|"+s.URL+"/")
	awaitTopic(secret, heard...)
	expect.Equal(t, "the tries", refused.Load(), 3)
	awaitChannelsCaughtUp(t, s)
	s.Run("restart", "notifyd")
	s.Run("channel", "edit", "ntfy", "--no-with-text")
	say("Two")
	heard = append(heard, "美緒|New reply"+chat)
	awaitTopic(secret, heard...)
	s.Do("POST "+failing+"/test", nil).Has(200).Is(`{"channel":{"problem":{"message":"*Broken*403*"}}}`)
	s.Get("/api/notices").Is(`{"notices":[{"code":"CHANNEL_FAILED"}]}`)

	archive := filepath.Join(t.TempDir(), "backup.tar.gz")
	s.Run("backup", archive)
	places := systest.Tree(t, filepath.Join(s.Root, "logs"))
	places["the backup"] = systest.Output(t, "", "tar", "-xzOf", archive)
	places["the answers"] = string(s.Get("/api/channels").Raw) + string(s.Get("/api/notices").Raw) + s.Run("channel")
	for name, content := range places {
		expect.Equal(t, "the secret is in "+name, strings.Contains(content, secret), false)
	}

	mended.Store(true)
	s.Do("PATCH /api/owner", `{"timezone":"UTC"}`).Has(200)
	now := time.Now().UTC()
	s.Do("PUT /api/notifications/quiet-hours", fields{"from": now.Add(-time.Hour).Format("15:04"), "until": now.Add(time.Hour).Format("15:04")}).Has(200)
	say("In quiet hours")
	expect.Mentions(t, s.Run("channel", "test", "Broken"), "Sent.")
	s.Get("/api/notices").Is(`{"notices":[]}`)
	s.Run("channel", "test", "ntfy")
	awaitTopic(secret, append(heard, "BellTeam|Notifications work|"+s.URL+"/")...)
}

// awaitChannelsCaughtUp waits until each channel has stored its place after deliverd's last alert. It does so only once
// the alert is sent, so a restart in between would send it again.
func awaitChannelsCaughtUp(t *testing.T, s *systest.Server) {
	t.Helper()
	open := func(name string) *sql.DB {
		db, err := sql.Open("sqlite", "file:"+layout.Root(s.Root).Database(name)+"?mode=ro&_pragma=busy_timeout(5000)")
		expect.NoError(t, err)
		return db
	}
	deliverd, notifyd := open(daemon.Deliverd), open(daemon.Notifyd)
	defer deliverd.Close()
	defer notifyd.Close()
	systest.Eventually(t, func() error {
		slowest, err := sqlite.One[int64](t.Context(), notifyd, `SELECT min(position) FROM positions WHERE log LIKE 'channel/%/deliverd'`)
		if err != nil {
			return err
		}
		later, err := sqlite.All(t.Context(), deliverd, sqlite.Message[pb.Change], `SELECT change FROM changes WHERE position > ?`, slowest)
		for _, change := range later {
			if change.GetAlert() != nil {
				return fmt.Errorf("a channel stands at %d, before the alert %v", slowest, change.GetAlert())
			}
		}
		return err
	})
}
