package server_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"bellteam/internal/test/cloudtest"
	"bellteam/internal/test/systest"
)

// throughTunnel is what cloudflared adds to a request, which then comes from loopback.
func throughTunnel(token string, more ...string) []string {
	added := []string{"Host: bell.example", "Cf-Ray: 1", "X-Forwarded-Proto: https", "Cf-Access-Jwt-Assertion: " + token}
	return append(append(added, systest.NoToken), more...)
}

func awaitHangUp(stream *systest.Stream) {
	for open := true; open; {
		_, open = stream.Next()
	}
}

func TestAnAccessTokenLetsTheOwnerInFromOutsideForAsLongAsItCounts(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	owner := throughTunnel(cloud.Access.Token(nil))
	s.Do("GET /api/bots", nil, owner...).Refuses(403, "NOT_LOCAL", "Access is off")

	s.Do("PATCH /api/settings/cloudflare", systest.Object{"enabled": true, "values": systest.Object{"teamDomain": "Team.Example", "audience": cloudtest.Audience}}).Has(200)
	s.Do("GET /api/session", nil, owner...).Is(`{"authenticated":true, "authMode":"cloudflare"}`)
	s.Do("GET /", nil, owner...).Has(200)
	s.Do("GET /", nil, throughTunnel("")...).Refuses(401, "UNAUTHORIZED")
	s.Do("GET /api/bots", nil, "Cf-Ray: 1", "Host: localhost", systest.NoToken).Refuses(401, "UNAUTHORIZED")
	s.Do("GET /api/session", nil, throughTunnel("")...).Has(200).Is(`{"authenticated":false, "authMode":"cloudflare"}`)
	s.Get("/api/session").Is(`{"authenticated":true, "authMode":"local"}`)

	bot := s.CreateBot("Mio", "claude")
	s.Do("PATCH /api/control", `{"paused":true}`).Has(200)
	submit := "POST /api/secret-requests/" + bot.Seat().Call("request_secret", systest.Object{"toolId": "weather", "label": "Key", "message": "For forecasts"}).Text("request.id") + "/submit"
	s.Do(submit, `{"value":"s3cret"}`, append(owner, "X-Forwarded-Proto: http")...).Refuses(426, "SECRET_HTTPS_REQUIRED")
	s.Do(submit, `{}`, owner...).Has(400)

	// A stream ends with its token, also under a gateway that never saw that token.
	s.Run("restart", "gateway") // The next has heard of no change of the settings, which would end streams too.
	local, lasting := s.DetailEvents(), s.DetailEvents(owner...)
	expiry := time.Now().Add(6 * time.Second).Truncate(time.Second)
	expiring := throughTunnel(cloud.Access.Token(jwt.MapClaims{"exp": expiry.Unix()}))
	brief := s.DetailEvents(expiring...)
	s.Run("restart", "gateway")
	documents := s.OpenStream("/api/documents/changes", throughTunnel(cloud.Access.Token(jwt.MapClaims{"exp": time.Now().Unix() + 6}))...)
	if awaitHangUp(brief); time.Now().Before(expiry) {
		t.Error("a stream ended before its token")
	}
	awaitHangUp(documents)
	bot.Update(systest.Object{"role": "Clerk"})
	lasting.Await("changed", `{"kind":"bots"}`)

	s.Do("PATCH /api/settings/cloudflare", `{"enabled":false}`, owner...).Has(200)
	awaitHangUp(lasting)
	local.Await("changed", `{"kind":"settings"}`)
	s.Do("GET /api/bots", nil, owner...).Refuses(403, "NOT_LOCAL")
}

func TestAHandEditOfAccessEndsItsStreamsWhileDeliverdIsDown(t *testing.T) {
	t.Parallel()
	s, cloud := systest.StartWithCloud(t)
	values := systest.Object{"teamDomain": "team.example", "audience": cloudtest.Audience}
	s.Do("PATCH /api/settings/cloudflare", systest.Object{"enabled": true, "values": values}).Has(200)
	s.Run("restart", "gateway") // The next has heard of no change of the settings, which would end streams too.
	outside := s.DetailEvents(throughTunnel(cloud.Access.Token(nil))...)

	stopped := s.SignalDaemon("deliverd", syscall.SIGSTOP)
	defer func() { _ = syscall.Kill(stopped.PID, syscall.SIGCONT) }() // The supervisor may have replaced it.
	systest.WriteFile(t, settingsFile(s), `{"cloudflare": {"enabled": false}}`)
	awaitHangUp(outside)
}
