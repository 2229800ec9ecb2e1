package guests_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bellteam/internal/daemon"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

// A stalled is a request that has sent its headers, and none of its body.
type stalled struct {
	net.Conn
	t       *testing.T
	answers *bufio.Reader
}

// stall begins a request to the public door. Its first status is 100 if the server goes on to read the body.
func stall(t *testing.T, g *systest.Guest, line string, length int, headers ...string) stalled {
	t.Helper()
	host := strings.TrimPrefix(g.URL, "http://")
	conn, err := new(net.Dialer).DialContext(systest.Context(t), "tcp", host)
	expect.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	headers = append(headers, "Host: "+host, "Authorization: Bearer "+g.Key, fmt.Sprint("Content-Length: ", length), "Expect: 100-continue")
	_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\n\r\n", line, strings.Join(headers, "\r\n"))
	expect.NoError(t, err)
	return stalled{conn, t, bufio.NewReader(conn)}
}

// gets checks the next status of a request.
func (s stalled) gets(status int) stalled {
	s.t.Helper()
	response, err := http.ReadResponse(s.answers, nil)
	expect.NoError(s.t, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != status {
		s.t.Fatalf("got %d, want %d: %s", response.StatusCode, status, body)
	}
	return s
}

func stallMany(count int, begin func() stalled) (open []stalled) {
	for range count {
		open = append(open, begin())
	}
	for _, request := range open {
		request.gets(http.StatusContinue)
	}
	return open
}

func TestNobodyHoldsMoreThanAShareOfThePublicDoor(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--guest-proxy", "127.0.0.1")
	ana, bo := s.CreateGuest("ana"), s.CreateGuest("bo")
	hook := s.AddHook(s.CreateBot("Mio", "claude").Path, args{"name": "Builds", "prompt": "Look."})
	event := "POST " + strings.TrimPrefix(hook.URL, ana.URL)

	calls := stallMany(256, func() stalled { return stall(t, ana, "POST /mcp", 100) })
	ana.Do("GET /rooms", nil).Has(429).Is(`{"error":"rate_limited","error_description":"An account can have 256 *"}`)
	bo.Do("GET /rooms", nil).Has(200)
	s.Do("DELETE /api/keys/ana", nil)
	for _, call := range calls {
		call.gets(401)
	}

	host := 0
	events := stallMany(128, func() stalled {
		host++
		return stall(t, bo, event, 100, fmt.Sprintf("X-Forwarded-For: 192.0.2.%d, 2001:db8::%d", host, host))
	})
	stall(t, bo, event, 100, "X-Forwarded-For: 2001:db8::ffff").gets(429)
	stall(t, bo, event, 100, "X-Forwarded-For: 2001:db8:1::1").gets(100)
	bo.Do("GET /rooms", nil, "X-Forwarded-For: 2001:db8::1").Has(200)

	// An upload is refused before its body is asked for, and an account's uploads share one limit.
	const size = 24 << 20
	own, spool := bo.Start(systest.Citing("swarm")), filepath.Join(s.Root, "state", "spool")
	upload := "POST /rooms/" + own.RoomID + "/blobs?name=a&member_id=" + own.MemberID
	stall(t, s.CreateGuest("cy"), upload, size).gets(404)
	stall(t, bo, upload+"x", size).gets(403)
	for range 2 {
		_, err := stall(t, bo, upload, size).gets(100).Write(make([]byte, size-1))
		expect.NoError(t, err)
	}
	systest.Eventually(t, func() error {
		var spooled int64
		files, err := os.ReadDir(spool)
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				spooled += info.Size()
			}
		}
		if spooled < 2*(size-1) {
			return fmt.Errorf("%d bytes are spooled: %w", spooled, err)
		}
		return nil
	})
	third := stall(t, bo, upload, size).gets(100)
	_, err := third.Write(make([]byte, size-1))
	expect.NoError(t, err)
	third.gets(429)

	for _, request := range events {
		request.gets(408)
	}
	systest.Eventually(t, func() error {
		if files, _ := os.ReadDir(spool); len(files) > 0 {
			return fmt.Errorf("%d stalled uploads are still spooled", len(files))
		}
		return nil
	})
	bo.Do(event, "{}", "X-Forwarded-For: 2001:db8::1").Has(202)
}

func TestLongJSONForeignOriginsAndFloodsAreRefusedCheaply(t *testing.T) {
	t.Parallel()
	s := systest.Start(t, "--guest-url", "https://guests.example.com")
	ana := s.CreateGuest("ana")
	ana.URL = "http://" + s.Status().Addresses.Guest

	// The refusal comes while most of the list is unsent.
	long := stall(t, ana, "POST /api/rooms/room-1/documents/spec/a/versions", 15<<20).gets(100)
	_, err := io.WriteString(long, `{"other":[`+strings.Repeat(`"",`, 60_000))
	expect.NoError(t, err)
	long.gets(413)
	s.Do("POST /api/rooms", `{"memberIds":[`+strings.Repeat(`"",`, 60_000)+`""]}`).Refuses(400, "REQUEST_TOO_LARGE", "50000")
	const ping, accept = `{"jsonrpc":"2.0","id":1,"method":"ping"}`, "Accept: application/json, text/event-stream"
	ana.Do("POST /mcp", `{"params":[`+strings.Repeat(`{},`, 30_000)+`{}]}`, accept).Has(413)
	ana.Do("POST /mcp", "["+strings.Repeat(ping+",", 10)+ping+"]", accept).Has(413)
	ana.Do("POST /mcp", ping, accept, "X-Padding: "+strings.Repeat("x", 64<<10)).Has(431)

	for origin, status := range map[string]int{
		"http://evil.example.com": 403, "http://guests.example.com": 403, "https://guests.example.com.evil.example": 403, "null": 403,
		"https://guests.example.com": 200, "http://localhost:4183": 200, "http://homeserver:4183": 200, "http://[::1]:4183": 200,
	} {
		// After DNS rebinding, the browser takes the request for one to the page's own origin.
		ana.Do("POST /mcp", ping, accept, "Origin: "+origin, "Sec-Fetch-Site: same-origin").Has(status)
	}
	ana.Do("POST /mcp", ping, accept, "Origin: https://guests.example.com").Has(200)

	stranger := *ana
	stranger.Key = "qk_guessed"
	for range 200 {
		stranger.Do("GET /rooms", nil).Has(401)
		stranger.Do("POST /hooks/guessed", "{}").Has(404)
	}
	ana.Do("GET /rooms/room-1", nil).Has(404)
	systest.Eventually(t, func() error {
		if !strings.Contains(systest.ReadFile(t, s.Root+"/logs/gateway.log"), `"route":"GET /rooms/{room_id}"`) {
			return io.ErrUnexpectedEOF
		}
		return nil
	})
	for _, daemon := range []string{"gateway", "roomd", "schedulerd"} {
		if lines := strings.Count(systest.ReadFile(t, s.Root+"/logs/"+daemon+".log"), " refused"); lines > 70 {
			t.Errorf("strangers put %d lines in the log of %s", lines, daemon)
		}
	}
}

func TestAnAccountsLimitsHoldOverItsSeatsAndARestart(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	ana, bo, cy := s.CreateGuest("ana"), s.CreateGuest("bo"), s.CreateGuest("cy")
	desk := s.CreateRoom("Desk", nil)
	code := desk.Invite()

	var last *systest.Handle
	for range 60 {
		last = bo.Start(systest.Citing("pair"))
		bo.Call("bellman_leave", last.With())
	}
	s.Get("/api/rooms").Is(`{"rooms":[{"name":"Desk"}]}`)
	if apart := s.Get("/api/rooms?accounts=true").List("rooms"); len(apart) != 60 {
		t.Errorf("the operator finds %d of the accounts' rooms", len(apart))
	}
	s.Room(last.RoomID).Update(args{"memberIds": systest.IDs(s.CreateBot("Mio", "claude"))})
	s.Get("/api/rooms").Is(`{"rooms":[{"name":"bo (guest)"},{"name":"Desk"}]}`)

	for i := range 10 {
		cy.Refused("bellman_connect", args{"join_code": fmt.Sprintf("BELL-2222-2%d-HELPER", i)}, "unknown or expired")
	}
	spare := ana.Call("bellman_connect", args{"join_code": code}).Text("connect_token")
	seats := []*systest.Handle{ana.Join(code), ana.Join(code), ana.Join(code), ana.Join(code)}
	ana.Refused("bellman_connect", args{"join_code": code}, "4 seats")
	ana.Refused("bellman_confirm", args{"connect_token": spare, "brief": systest.Brief("One more")}, "4 seats")
	for i := range 30 {
		seats[i%4].Say("hello")
	}

	s.Run("restart", "roomd")
	ana.Refused("bellman_send", seats[3].With(guestMessage("one more")), "30 times a minute")
	ana.Do("POST /rooms/"+desk.ID+"/blobs?name=a&member_id="+seats[0].MemberID, "x").Has(429)
	bo.Refused("bellman_start", args{"manifest": systest.Citing("pair"), "brief": systest.Brief("Again")}, "60 rooms a day")
	cy.Refused("bellman_connect", args{"join_code": code}, "too many codes")
	ana.Call("bellman_leave", seats[0].With())
	ana.Refused("bellman_send", ana.Join(code).With(guestMessage("from a new seat")), "30 times a minute")
	bo.Join(code).Say("others go on")

	// Agents that ended without leaving make way for their own account.
	s.Backdate(daemon.Roomd, 11*time.Minute, `UPDATE members SET seen_at = seen_at - ?`, `UPDATE quota_uses SET at = at - ?`)
	ana.Join(code).Say("back")
	if guests := s.Get(desk.Path + "/guests").List("guests"); len(guests) != 5 {
		t.Errorf("the room has %d guests, want four of ana and bo", len(guests))
	}
}
