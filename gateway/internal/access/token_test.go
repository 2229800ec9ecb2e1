package access_test

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"bellteam/gateway/internal/access"
	"bellteam/internal/fault"
	"bellteam/internal/test/cloudtest"
)

// A team has Access switched on. Its keys are served without a socket, so that the clock can be moved.
type team struct {
	*cloudtest.Access
	policy access.Policy
}

func newTeam(tb testing.TB) *team {
	t := &team{Access: cloudtest.NewAccess()}
	t.policy.Tokens = &access.Tokens{Settings: cloudtest.AccessOn(tb), Client: &http.Client{Transport: t}}
	return t
}

func (t *team) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	t.ServeHTTP(w, r)
	return w.Result(), nil
}

// judges checks the verdict on a token. refusal is what the sentence must mention, or "" to be let in.
func (t *team) judges(tb testing.TB, name, token, refusal string) {
	tb.Helper()
	r := &http.Request{RemoteAddr: "127.0.0.1:5", Host: "localhost", Header: http.Header{access.TokenHeader: {token}}}
	pass, err := t.policy.Admit(r)
	if refusal == "" && (err != nil || !pass.Until.After(time.Now())) {
		tb.Errorf("%s gave %v, %v", name, pass, err)
	} else if refusal != "" && (!fault.Is(err, access.CodeUnauthorized) || !strings.Contains(err.Error(), refusal)) {
		tb.Errorf("%s gave %v, want a refusal that mentions %q", name, err, refusal)
	}
}

func TestOnlyTheTeamsCurrentTokenForThisApplicationCounts(t *testing.T) {
	team, now := newTeam(t), time.Now().Unix()
	id, key := cloudtest.Key(1)
	_, otherKey := cloudtest.Key(2)
	for name, test := range map[string]struct{ token, refusal string }{
		"a person's":            {team.Token(nil), ""},
		"a service's":           {team.Token(jwt.MapClaims{"sub": "", "email": nil, "nbf": nil, "common_name": "robot"}), ""},
		"one of two audiences":  {team.Token(jwt.MapClaims{"aud": []string{"other", cloudtest.Audience}}), ""},
		"from a faster clock":   {team.Token(jwt.MapClaims{"iat": now + 20, "nbf": now + 20}), ""},
		"none":                  {"", "Sign in"},
		"no JWT":                {"a.b.c", "not valid"},
		"just expired":          {team.Token(jwt.MapClaims{"exp": now - 1}), "expired"},
		"long expired":          {team.Token(jwt.MapClaims{"exp": now - 3600}), "expired"},
		"endless":               {team.Token(jwt.MapClaims{"exp": nil}), "not valid"},
		"not valid yet":         {team.Token(jwt.MapClaims{"nbf": now + 600}), "not valid"},
		"valid in two minutes":  {team.Token(jwt.MapClaims{"nbf": now + 120}), "not valid"},
		"issued in the future":  {team.Token(jwt.MapClaims{"iat": now + 600}), "not valid"},
		"for another audience":  {team.Token(jwt.MapClaims{"aud": []string{"other"}}), "audience"},
		"for no audience":       {team.Token(jwt.MapClaims{"aud": nil}), "not valid"},
		"of another team":       {team.Token(jwt.MapClaims{"iss": "https://other.example"}), "not valid"},
		"unsigned":              {cloudtest.Sign(jwt.SigningMethodNone, id, jwt.UnsafeAllowNoneSignatureType, nil), "not valid"},
		"HS256, by a known key": {cloudtest.Sign(jwt.SigningMethodHS256, id, x509.MarshalPKCS1PublicKey(&key.PublicKey), nil), "not valid"},
		"RS512":                 {cloudtest.Sign(jwt.SigningMethodRS512, id, key, nil), "not valid"},
		"signed by another key": {cloudtest.Sign(jwt.SigningMethodRS256, id, otherKey, nil), "not valid"},
	} {
		team.judges(t, name, test.token, test.refusal)
	}
	if fetches := team.Fetches.Load(); fetches != 1 {
		t.Errorf("the keys were fetched %d times", fetches)
	}
}

func TestKeysFollowARotationAndUnknownOnesCauseNoFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		team, lasting := newTeam(t), jwt.MapClaims{"exp": time.Now().Add(24 * time.Hour).Unix()}
		first := team.Token(lasting)
		team.judges(t, "the first key's", first, "")
		team.Generation.Add(1)
		team.judges(t, "the second key's", team.Token(nil), "")
		team.judges(t, "the first key's, after a rotation", first, "")

		var strangers sync.WaitGroup
		_, key := cloudtest.Key(1)
		for i := range 20 {
			strangers.Go(func() {
				team.judges(t, "a made-up key's", cloudtest.Sign(jwt.SigningMethodRS256, fmt.Sprint(i), key, nil), "not valid")
			})
		}
		if strangers.Wait(); team.Fetches.Load() > 3 {
			t.Errorf("the keys were fetched %d times", team.Fetches.Load())
		}
		team.Generation.Add(1)
		time.Sleep(10 * time.Second)
		third := team.Token(lasting)
		team.judges(t, "the third key's, after the flood", third, "")
		team.judges(t, "the withdrawn key's", first, "not valid")

		team.Down.Store(true)
		team.judges(t, "a known key's, while Cloudflare is down", third, "")
		time.Sleep(time.Hour + time.Second)
		team.judges(t, "a key's that can no longer be confirmed", third, "cannot get")
		team.Down.Store(false)
		team.judges(t, "the same, once Cloudflare is back", third, "")
	})
}
