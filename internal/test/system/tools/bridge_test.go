package tools_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/systest"
)

// expectAnswer waits until a request outside the owner's API gives a status and a body that begin so.
func expectAnswer(t *testing.T, client *http.Client, request func() *http.Request, want string) {
	t.Helper()
	systest.Eventually(t, func() error {
		response, err := client.Do(request())
		if err != nil {
			return err
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		if got := fmt.Sprintf("%d %s", response.StatusCode, body); !strings.HasPrefix(got, want) {
			return fmt.Errorf("got %s, want %s", got, want)
		}
		return nil
	})
}

func TestTheRelayAddsTheTokenAndTheCallerAndStreams(t *testing.T) {
	t.Parallel()
	upstream := systest.StandInForCallBridge(t)
	s := systest.Start(t, "--permissions", "auto")
	bot, relay := s.CreateBot("Mio", "claude"), s.MCPURL()+"/call-bridge"
	expect := func(seat, want string) {
		t.Helper()
		expectAnswer(t, http.DefaultClient, func() *http.Request { return s.Request("POST "+relay, `{}`, "X-Bellteam-Seat: "+seat) }, want)
	}
	bot.Ask("before the bridge")
	expect(bot.ID, `404 {"error":"CALL_BRIDGE_DISABLED"`)
	s.SetCallBridge(upstream.URL, "wrong")
	expect("nobody", `400 {"error":"BELLTEAM_SEAT_UNRESOLVED"`)
	expect(bot.ID, `502 {"error":"CALL_BRIDGE_AUTH_FAILED"`)

	s.SetCallBridge(upstream.URL, "right")
	bot.AwaitSummary(`{"online":false}`)
	if got := bot.Ask("[[tool call_whoami]]"); got != "result: "+bot.ID {
		t.Errorf("the bridge took the caller for %q", got)
	}

	listening, err := http.DefaultClient.Do(s.Request("GET "+relay, nil, "X-Bellteam-Seat: "+bot.ID, "Last-Event-Id: listen"))
	if err != nil {
		t.Fatal(err)
	}
	defer listening.Body.Close()
	lines := bufio.NewReader(listening.Body)
	first, _ := lines.ReadString('\n')
	s.Run("restart", "mcpd")
	if rest, _ := io.ReadAll(lines); first != ": ringing\n" || len(rest) > 0 || listening.Request.Context().Err() != nil {
		t.Errorf("the stream brought %q and %q, want one line at once and its end with mcpd's", first, rest)
	}

	gone := httptest.NewServer(nil)
	gone.Close()
	s.SetCallBridge(gone.URL, "right")
	expect(bot.ID, `502 {"error":"CALL_BRIDGE_UNREACHABLE"`)
	systest.WriteFile(t, filepath.Join(s.Root, "server", "settings.json"), `{"callBridge":{"enabled":true,"url":"`+upstream.URL+`"}}`)
	expect(bot.ID, `502 {"error":"CALL_BRIDGE_AUTH_UNAVAILABLE"`)
}

func TestACallComesInOnceUnderTheCallersNameAndMeetsTheLoopBrake(t *testing.T) {
	t.Parallel()
	s := systest.New(t)
	socket := filepath.Join(s.Root, "calls.sock")
	s.Flags = []string{"--permissions", "auto", "--call-bridge-socket", socket}
	s.Start()
	bot := s.CreateBot("Mio", "claude", systest.Object{"position": "Clerk"})
	client := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	expect := func(line string, body any, want string) {
		t.Helper()
		expectAnswer(t, client, func() *http.Request { return s.Request(line, body) }, want)
	}
	call := func(target string, seq int) string {
		return fmt.Sprintf(`{"schema":"call-bridge.delivery.v1", "event":"session.message", "session_id":"s1", "target_id":%q,
			"source_system":"grokbot", "source_id":"user", "source_label":"Outside", "message":"call %[2]d", "seq":%[2]d}`, target, seq)
	}
	const deliver = "POST http://bridge/v0/deliver"

	s.SetCallBridge(systest.StandInForCallBridge(t).URL, "right")
	expect("GET http://bridge/v0/directory", nil,
		`200 {"schema":"bellteam.call-directory.v1","members":[{"system":"bellteam","id":"`+bot.ID+`","name":"Mio","title":"Clerk"}]}`)
	expect(deliver, `{`, `400 {"error":"INVALID_JSON"`)
	expect(deliver, `{"schema":"other"}`, `400 {"error":"INVALID_DELIVERY"`)
	expect(deliver, call("bot-none", 1), `404 {"error":"BOT_NOT_FOUND"`)

	s.SetControl(`{"chainLimit":1}`)
	expect(deliver, call(bot.ID, 1), `200 {"delivery":"running"`)
	expect(deliver, call(bot.ID, 1), `200 {"delivery":"running"`)
	bot.ChatIs("from Outside: call 1", "interim: echo: call 1")
	for _, want := range []string{`from="caller" id="call-bridge:grokbot:user" name="Outside"`, `session_id="s1" seq="1"`, "from_party member"} {
		if heard := s.AwaitRequest("call 1").Input; !strings.Contains(heard, want) {
			t.Errorf("the bot was not told %s in %s", want, heard)
		}
	}
	expect(deliver, call(bot.ID, 2), `200 {"delivery":"queued"`)
	bot.Send("go on")
	bot.AwaitItem(`{"message":"echo: go on"}`)
	expect(deliver, call(bot.ID, 3), `200 {"delivery":"running"`)
	s.AwaitQueue(`{"reason":"LOOP_BRAKE"}`)
	s.Do("DELETE /api/queue/"+s.Get("/api/queue").Text("items.0.id"), nil).Has(http.StatusOK)
	bot.AwaitItem(`{"message":"call 2", "delivery":"failed", "reason":"CANCELLED"}`)

	s.Do("PATCH /api/settings/callBridge", `{"enabled":false}`).Has(http.StatusOK)
	systest.Eventually(t, func() error {
		if _, err := os.Stat(socket); err == nil {
			return fmt.Errorf("%s is still there", socket)
		}
		return nil
	})
}
