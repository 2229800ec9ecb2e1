package guests_test

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"bellteam/internal/daemon"
	"bellteam/internal/test/expect"
	"bellteam/internal/test/systest"
)

func comeBack(door *systest.Guest, returned args) *systest.Response {
	return door.Do("POST /api/sign-in/finish", args{"returned": returned})
}

func TestPeopleSignInWithAnOIDCProvider(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	door, room := s.Visitor(), s.CreateRoom("Launch", nil)
	oidc, err := mockoidc.Run()
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, oidc.Shutdown()) })
	visit := func(subject string) args {
		oidc.QueueUser(&mockoidc.MockUser{Subject: subject, PreferredUsername: "ana"})
		return door.VisitProvider("work")
	}
	switchOn := func(issuer string) systest.Outcome {
		return s.Pipe(oidc.ClientSecret+"\r\n", "people", "provider", "set", "work", "--issuer", issuer, "--client-id", oidc.ClientID)
	}
	door.Do("GET /api/sign-in", nil).Is(`{"signUp":"invited", "providers":[]}`)
	systest.CommandFails(t, switchOn(oidc.Addr()), "discovery document")
	expect.Mentions(t, switchOn(oidc.Issuer()).Stdout, door.URL+"/signin/callback/work")
	door.Do("GET /api/sign-in", nil).Is(`{"providers":[{"id":"work"}]}`)
	if shown := s.Run("people") + s.Run("people", "--json"); !strings.Contains(shown, oidc.Issuer()) || strings.Contains(shown, oidc.ClientSecret) {
		t.Errorf("the settings are shown as %s", shown)
	}

	// A provider's word is no invitation.
	returned := visit("1")
	proof := args{"proof": comeBack(door, returned).Has(200).Is(`{"signedIn":null, "newcomer":{"name":"ana"}}`).Text("newcomer.proof")}
	failsWith(comeBack(door, returned), 502, "PROVIDER_FAILED")
	failsWith(door.TrySignUp("", "Ana", proof), 403, "SIGN_UP_CLOSED")
	ana := door.SignUp(room.InvitePerson(), "Ana", proof)
	failsWith(door.TrySignUp(room.InvitePerson(), "Bo", proof), 403, "PROOF_EXPIRED")
	comeBack(door, visit("1")).Is(`{"signedIn":{"account":{"label":"Ana"}}}`)

	// What one browser has brought back is of no use to another.
	hers, his := visit("1"), visit("2")
	hers["ticket"] = his["ticket"]
	failsWith(comeBack(door, hers), 400, "PROVIDER_STATE_INVALID")
	hers["state"] = his["state"]
	failsWith(comeBack(door, hers), 502, "PROVIDER_FAILED")
	ofNoTicket := sha256.Sum256([]byte("state work "))
	hers["ticket"], hers["state"] = "", hex.EncodeToString(ofNoTicket[:16])
	failsWith(comeBack(door, hers), 400, "PROVIDER_STATE_INVALID")

	s.Run("people", "sign-up", "providers")
	failsWith(door.TrySignUp("", "Bo"), 403, "SIGN_UP_CLOSED")
	late := args{"proof": comeBack(door, his).Has(200).Text("newcomer.proof")}
	s.Backdate(daemon.Roomd, 30*time.Minute, `UPDATE identities SET created_at = created_at - ?`)
	failsWith(door.TrySignUp("", "Bo", late), 403, "PROOF_EXPIRED")
	bo := door.SignUp("", "Bo", args{"proof": comeBack(door, visit("2")).Text("newcomer.proof")})
	bo.Do("GET /api/conversations", nil).Is(`{"conversations":[]}`)
	failsWith(bo.Do("POST /api/account/identities", args{"returned": visit("1")}), 409, "IDENTITY_TAKEN")

	identity := ana.Do("GET /api/account", nil).Is(`{"identities":[{"name":"work: ana"}]}`).Text("identities.0.id")
	ana.Do("DELETE /api/account/credentials/"+identity, nil).Has(204)
	comeBack(door, visit("1")).Is(`{"signedIn":null}`)
	returned = visit("2")
	s.Run("people", "provider", "remove", "work")
	failsWith(comeBack(door, returned), 404, "PROVIDER_NOT_FOUND")
	bo.Do("GET /api/account", nil).Has(200)
}

func TestPeopleSignInWithGitHub(t *testing.T) {
	t.Parallel()
	s := systest.Start(t)
	door, github, ana := s.Visitor(), s.StandInForGitHub(), s.CreatePerson("Ana")
	ana.LinkIdentity(github.As(7, "ana")).Has(204)

	// She has changed her login, and somebody else has taken the old one.
	returned := door.VisitProvider(github.As(7, "ana-lee"))
	comeBack(door, returned).Is(`{"signedIn":{"account":{"label":"Ana"}}}`)
	comeBack(door, returned).Has(502).Is(`{"error_description":"*bad_verification_code*"}`)
	comeBack(door, door.VisitProvider(github.As(8, "ana"))).Is(`{"signedIn":null, "newcomer":{"name":"ana"}}`)

	ana.Do("DELETE /api/account", nil).Has(204)
	comeBack(door, door.VisitProvider(github.As(7, "ana-lee"))).Is(`{"signedIn":null}`)

	s.Do("PUT /api/people/providers/github", args{"issuer": github.URL, "clientId": systest.GitHubClient, "clientSecret": "mistyped"}).Has(200)
	comeBack(door, door.VisitProvider("github")).Has(502).Is(`{"error_description":"*incorrect_client_credentials*"}`)
	s.Do("PUT /api/people/providers/github", args{"issuer": github.URL, "clientId": "id"}).Refuses(400, "PROVIDER_INVALID", "clientSecret")
	s.Do("PUT /api/people/providers/work", args{"clientId": "id", "clientSecret": "secret"}).Refuses(400, "PROVIDER_INVALID", "issuer")
}
