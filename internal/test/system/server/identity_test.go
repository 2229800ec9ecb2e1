package server_test

import (
	"bytes"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/network/socket"
	"bellteam/internal/store/layout"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

const (
	listTools  = `{"jsonrpc":"2.0", "id":1, "method":"tools/list"}`
	acceptsMCP = "Accept: application/json, text/event-stream"
)

func TestEverySocketAnswersOnlyToTheSecret(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	s.CreateBot("Mio", "claude").Ask("hello") // so that there is a seat
	root := layout.Root(s.Root)
	sockets, err := filepath.Glob(root.Socket("*"))
	expect.NoError(t, err)
	expect.Equal(t, "sockets of the supervisor, the streams, the seat, and two for each daemon", len(sockets), 15)

	for _, path := range sockets {
		name := strings.TrimSuffix(filepath.Base(path), ".sock")
		if name == "streams" {
			continue // gateway has it. internal/network/handover tests its secret.
		}
		stranger, err := net.Dial("unix", path)
		expect.NoError(t, err)
		_, err = stranger.Write(bytes.Repeat([]byte("x"), 32))
		expect.NoError(t, err)
		answer, _ := io.ReadAll(stranger)
		expect.Equal(t, "bytes that "+name+" sends to a stranger", len(answer), 0)

		own, err := socket.Dial(t.Context(), root, name)
		expect.NoError(t, err)
		_, err = own.Read(make([]byte, 1))
		expect.NoError(t, err)
		_, _ = stranger.Close(), own.Close()
	}
}

func TestASeatProvesItselfWithTheTokenOfItsLaunch(t *testing.T) {
	systest.EachCLI(t, func(t *testing.T, s *systest.Server, bot *systest.Bot) {
		other := s.CreateBot("Ren", "claude")
		tokenOfLaunch := func() string {
			bot.Ask("[[tool get_self {}]] [[sh printenv BELLTEAM_SEAT_TOKEN >token]]")
			token, err := os.ReadFile(filepath.Join(bot.Dir, "token"))
			expect.NoError(t, err)
			return strings.TrimSpace(string(token))
		}
		call := func(seat *systest.Bot, token string) *systest.Response {
			return s.Do("POST "+s.MCPURL(), listTools, acceptsMCP, systest.NoToken,
				"X-Bellteam-Seat: "+seat.ID, "X-Bellteam-Seat-Token: "+token)
		}

		first := tokenOfLaunch()
		call(bot, first).Has(200)
		call(other, first).Refuses(400, "BELLTEAM_SEAT_UNRESOLVED")
		call(bot, "guess").Refuses(400, "BELLTEAM_SEAT_UNRESOLVED")
		call(other, "").Refuses(400, "BELLTEAM_SEAT_UNRESOLVED")
		s.Do("GET /api/bots", nil, "Authorization: Bearer "+first).Has(401)
		commandLines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range commandLines {
			if line, _ := os.ReadFile(path); bytes.Contains(line, []byte(first)) {
				t.Errorf("the token is in a command line: %q", line)
			}
		}

		bot.KillCLI()
		bot.AwaitSummary(`{"online":false}`)
		call(bot, first).Refuses(400, "BELLTEAM_SEAT_UNRESOLVED")
		call(bot, tokenOfLaunch()).Has(200)
		call(bot, first).Refuses(400, "BELLTEAM_SEAT_UNRESOLVED")
	})
}

func TestChangesToAccessAreListedNewestFirst(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	bot := s.CreateBot("Mio", "claude", systest.Object{"permissions": "ask"})
	for range 11 {
		bot.Update(systest.Object{"permissions": "auto"})
		bot.Update(systest.Object{"permissions": "auto"}) // This changes nothing.
		bot.Update(systest.Object{"permissions": "ask"})
	}
	s.Do("PUT /api/bots/"+bot.ID+"/grants", `{"userRules":true}`).Has(200)

	page := s.Get("/api/access-changes")
	page.Is(`{"hasMore":true}`)
	page.At("changes.0").Is(`{"right":"rules", "granted":true, "botId":%q, "at":"<time>"}`, bot.ID)
	page.At("changes.1").Is(`{"right":"auto", "granted":false}`)
	rest := s.Get("/api/access-changes?before=" + page.Text("changes.19.id"))
	rest.Is(`{"hasMore":false}`)
	rest.At("changes.2").Is(`{"right":"auto", "granted":true}`)
}
