package server_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func bearer(token string) string { return "Authorization: Bearer " + token }

// newLink gives the secret of the link that `bellteam open` prints.
func newLink(t *testing.T, s *systest.Server) string {
	link, code, _ := strings.Cut(s.Run("open"), "\n")
	expect.Mentions(t, code, "█")
	secret, isLink := strings.CutPrefix(link, s.URL+"/#pair=")
	if !isLink {
		t.Fatalf("the link is %q", link)
	}
	return secret
}

// pairAtOnce sends one request to be paired from several devices, and gives the tokens of those that were.
func pairAtOnce(t *testing.T, s *systest.Server, body systest.Object) (tokens []string) {
	answers := make([]struct{ Status, Token string }, 3)
	var devices sync.WaitGroup
	for i := range answers {
		request := s.Request("POST /api/pairing", body, systest.NoToken)
		devices.Go(func() {
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			_ = json.NewDecoder(response.Body).Decode(&answers[i]) // The count below shows a failure.
		})
	}
	devices.Wait()
	for _, answer := range answers {
		if answer.Status == "paired" {
			tokens = append(tokens, answer.Token)
		}
	}
	return tokens
}

func TestTheFirstDeviceIsPairedAsItArrivesAndLaterOnesNeedTheOwner(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	early := s.DetailEvents(systest.NoToken)
	first := pairAtOnce(t, s, systest.Object{"name": "Laptop"})
	expect.Equal(t, "the number of first devices", len(first), 1)
	laptop := bearer(first[0])
	awaitHangUp(early)
	s.Do("GET /api/session", nil, laptop).Is(`{"authenticated":true, "admittedBy":"device", "deviceName":"Laptop"}`)
	s.Do("GET /api/session", nil, systest.NoToken).Is(`{"authenticated":false, "pairable":true}`)
	s.Do("GET /", nil, systest.NoToken).Has(200)

	asked := s.Do("POST /api/pairing", `{"name":" 電話\n"}`, systest.NoToken).Has(201).Is(`{"status":"waiting", "expiresAt":"<time>"}`)
	code, phone := asked.Text("code"), bearer(asked.Text("token"))
	s.Do("GET /api/bots", nil, phone).Refuses(401, "PAIRING_REQUIRED")
	s.Do("POST /api/devices", systest.Object{"code": code}, phone).Refuses(401, "PAIRING_REQUIRED")
	s.Do("POST /api/pairing", systest.Object{"link": asked.Text("token")}, systest.NoToken).Refuses(400, "PAIRING_LINK_INVALID")
	s.Run("restart", "gateway")
	s.Do("GET /api/pairing", nil, phone).Is(`{"status":"waiting", "code":%q}`, code)
	s.Do("GET /api/pairing/"+code, nil, laptop).Is(`{"name":"電話", "address":"127.0.0.1", "fromServer":true}`)
	s.Do("POST /api/devices", `{"code":""}`, laptop).Refuses(404, "PAIRING_NOT_FOUND")
	typed := strings.ToLower(strings.Replace(code, "-", " ", 1))
	s.Do("POST /api/devices", systest.Object{"code": typed}, laptop).Has(201).Is(`{"device":{"name":"電話"}}`)
	expect.Mentions(t, s.Run("device", "approve", code), "電話") // A second approval changes nothing.
	s.Do("GET /api/pairing", nil, phone).Is(`{"status":"paired"}`)
	s.Do("GET /api/bots", nil, phone).Has(200)

	link := newLink(t, s)
	s.Do("GET /api/bots", nil, bearer(link)).Refuses(401, "PAIRING_REQUIRED")
	expect.Equal(t, "the devices of one link", len(pairAtOnce(t, s, systest.Object{"name": "laptop", "link": link})), 1)
	s.Get("/api/devices").Is(`{"trustNetwork":false, "devices":[
		{"name":"Laptop", "usedAt":"<time>"}, {"name":"電話", "usedAt":"<time>"}, {"name":"laptop 2", "usedAt":"<absent>"}]}`)
	stored := systest.ReadFile(t, filepath.Join(s.Root, "state", "credentials.json"))
	if strings.Contains(stored, "bt_") {
		t.Errorf("a secret is stored as it is:\n%s", stored)
	}

	// Guessing is throttled, and keeps out no device that has a link.
	guess := func() *systest.Response { return s.Do("POST /api/pairing", `{"link":"bt_GUESS"}`, systest.NoToken) }
	for tries := 0; tries < 30 && guess().Status == 400; {
		tries++
	}
	guess().Refuses(429, "RATE_LIMITED")
	s.Do("POST /api/pairing", systest.Object{"link": newLink(t, s)}, systest.NoToken).Has(201).Is(`{"status":"paired"}`)

	// The first run does not come back.
	s.Do("DELETE /api/devices/current", nil, phone).Has(204)
	for _, name := range []string{"Laptop", "laptop 2", "Device"} {
		s.Run("device", "revoke", name)
	}
	s.Get("/api/devices").Is(`{"devices":[]}`)
	s.Do("GET /api/bots", nil, systest.NoToken).Refuses(401, "PAIRING_REQUIRED")
}

func TestTakingAccessBackEndsItsStreamsAndNeedsNoOtherDaemon(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	early := s.DetailEvents(systest.NoToken)
	s.Do("POST /api/bots", `{"name":"Mio", "harness":"claude"}`, systest.NoToken).Has(201)
	s.Do("GET /api/bots", nil, systest.NoToken).Refuses(401, "PAIRING_REQUIRED", "bellteam token create")
	awaitHangUp(early)

	script := bearer(s.CreateToken("nightly report"))
	systest.CommandFails(t, s.Try("token", "create", "Nightly Report"), "TOKEN_NAME_TAKEN")
	s.Do("POST /api/tokens", `{"name":" "}`).Refuses(400, "TOKEN_NAME_INVALID")
	s.Do("PUT /api/trusted-network", `{}`).Refuses(400, "TRUST_INVALID")
	s.Do("PUT /api/trusted-network", `{"trusted":true}`).Has(200)
	lasting, handedOver, neighbour := s.DetailEvents(), s.DetailEvents(script), s.DetailEvents(systest.NoToken)
	s.Run("restart", "gateway")
	documents := s.OpenStream("/api/documents/changes", script)
	expect.Mentions(t, s.Run("token", "list"), "nightly report")

	stopped := s.SignalDaemon("deliverd", syscall.SIGSTOP)
	s.Run("token", "revoke", "nightly report")
	awaitHangUp(handedOver)
	awaitHangUp(documents)
	s.Do("GET /api/devices", nil, script).Refuses(401, "PAIRING_REQUIRED", "revoked")
	s.Do("PUT /api/trusted-network", `{"trusted":false}`, systest.NoToken).Has(200)
	awaitHangUp(neighbour)
	paired := s.Do("POST /api/pairing", systest.Object{"link": newLink(t, s)}, systest.NoToken).Has(201)
	s.Do("GET /api/devices", nil, bearer(paired.Text("token"))).Has(200)
	_ = syscall.Kill(stopped.PID, syscall.SIGCONT) // The supervisor may have replaced it.

	systest.CommandFails(t, s.Try("token", "revoke", "nightly report"), "TOKEN_NOT_FOUND")
	s.Do("PATCH /api/owner", `{"name":"Kei"}`).Has(200)
	lasting.Await("changed", `{"kind":"owner"}`)
	// What was changed while deliverd was down is in its log too.
	systest.Eventually(t, func() error {
		return s.Get("/api/access-changes").Fits(`{"changes":[
			{"right":"device", "granted":true, "subject":"Device"},
			{"right":"network", "granted":false, "device":"127.0.0.1"},
			{"right":"token", "granted":false, "subject":"nightly report"},
			{"right":"network", "granted":true, "device":"tests-*"},
			{"right":"token", "granted":true, "subject":"nightly report"},
			{"right":"token", "granted":true, "subject":"tests-*"}]}`)
	})
	// What `up` prints is a service's log here, and so has no link.
	s.AwaitOutput("run `bellteam open`")
}
