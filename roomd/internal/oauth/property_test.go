package oauth

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/test/expect"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
)

// A family is what the test expects of one consent.
type family struct {
	accountID, clientID, verifier string
	// grants are the code, and then each refresh token. Only the last can be spent, until the time in until.
	grants []string
	until  time.Duration
	access []accessToken
	ended  bool
}

type accessToken struct {
	secret string
	until  time.Duration
}

// A world plays clients and thieves who know every secret, and try each in every place.
type world struct {
	fixture
	*rand.Rand
	now               time.Duration
	labels            map[string]string
	people, clientIDs []string
	families          []*family
	seen              map[string]int
}

func pick[T any](w *world, all []T) T { return all[w.IntN(len(all))] }

// mostly gives the right value five times in six.
func mostly(w *world, right string, others ...string) string {
	if w.IntN(6) == 0 {
		return pick(w, others)
	}
	return right
}

func (w *world) recent() *family { return pick(w, w.families[max(0, len(w.families)-5):]) }

func (f *family) secrets() []string {
	all := slices.Clone(f.grants)
	for _, token := range f.access {
		all = append(all, token.secret)
	}
	return all
}

func (w *world) addPerson() string {
	label := fmt.Sprint("person", len(w.labels))
	id := w.addAccount(label)
	w.labels[id] = label
	return id
}

func (w *world) allow() {
	f := &family{accountID: pick(w, w.people), clientID: pick(w, w.clientIDs), verifier: fmt.Sprint(w.Int()), until: w.now + codeLife}
	code, err := w.consent(f.accountID, f.clientID, f.verifier)
	expect.NoError(w.tb, err)
	f.grants = []string{code}
	w.families = append(w.families, f)
}

func (w *world) spend() {
	f, other := w.recent(), w.recent()
	secret := mostly(w, f.grants[len(f.grants)-1], f.secrets()...)
	grantType := "refresh_token"
	if secret == f.grants[0] {
		grantType = "authorization_code"
	}
	request := &gp.IssueTokensRequest{
		GrantType:    mostly(w, grantType, "authorization_code", "refresh_token"),
		ClientId:     mostly(w, f.clientID, w.clientIDs...),
		Code:         secret,
		RefreshToken: secret,
		CodeVerifier: mostly(w, f.verifier, other.verifier, ""),
		RedirectUri:  mostly(w, redirect, redirect+"2"),
		Resource:     mostly(w, issuer+"/mcp", "https://other.example/mcp"),
	}
	isSound := !f.ended && w.now < f.until && slices.Contains(f.grants, secret) &&
		request.GetGrantType() == grantType && request.GetClientId() == f.clientID && request.GetResource() == issuer+"/mcp" &&
		(grantType == "refresh_token" || request.GetCodeVerifier() == f.verifier && request.GetRedirectUri() == redirect)

	ctx := w.request()
	issued, err := w.IssueTokens(ctx, request)
	switch {
	case !isSound:
		w.seen["refused"]++
		expect.Equal(w.tb, "an unsound request is refused", err != nil && strings.HasPrefix(fault.From(err).Code, "OAUTH_"), true)
	case secret != f.grants[len(f.grants)-1]:
		w.seen["reused "+grantType]++
		expect.Equal(w.tb, "a reuse is noticed", errors.Is(err, errReused), true)
		f.ended = true
	default:
		w.seen[grantType]++
		expect.NoError(w.tb, err)
		if w.IntN(5) == 0 { // roomd's answer is lost, and gateway sends the call again.
			f.access = append(f.access, accessToken{issued.GetAccessToken(), w.now + accessLife})
			issued, err = w.IssueTokens(ctx, request)
			expect.NoError(w.tb, err)
		}
		f.grants, f.until = append(f.grants, issued.GetRefreshToken()), w.now+refreshLife
		f.access = append(f.access, accessToken{issued.GetAccessToken(), w.now + accessLife})
	}
}

// splice sends the front of one family's refresh token with the end of another's.
func (w *world) splice() {
	f, other := w.recent(), w.recent()
	_, end, isRefresh := strings.Cut(other.grants[len(other.grants)-1], ".")
	if f == other || len(f.grants) == 1 || !isRefresh {
		return
	}
	w.seen["spliced"]++
	request := &gp.IssueTokensRequest{GrantType: "refresh_token", ClientId: f.clientID, RefreshToken: familyOf(f.grants[1]) + "." + end}
	_, err := w.IssueTokens(w.request(), request)
	expect.Equal(w.tb, "a spliced token", fault.Is(err, codeInvalidGrant), true)
	f.ended = true
}

func (w *world) surrender() {
	f := w.recent()
	if len(f.grants) > 1 {
		_, err := w.SurrenderToken(w.request(), &gp.SurrenderTokenRequest{Token: pick(w, f.grants[1:])})
		expect.NoError(w.tb, err)
		f.ended = true
	}
}

// disconnect has somebody remove a client, which works only on their own.
func (w *world) disconnect() {
	f, ctx := w.recent(), w.request()
	if len(f.access) == 0 {
		return
	}
	by := pick(w, w.people)
	id, err := CredentialOf(ctx, w.log, f.access[len(f.access)-1].secret, "")
	expect.NoError(w.tb, err, w.log.Write(ctx, func(tx *changelog.Tx) error { return account.RemoveCredential(ctx, tx, by, id) }))
	f.ended = f.ended || id != "" && by == f.accountID
}

func (w *world) replaceAccount() {
	i := w.IntN(len(w.people))
	_, err := w.accounts.RevokeKey(w.request(), &gp.RevokeKeyRequest{Label: w.labels[w.people[i]]})
	expect.NoError(w.tb, err)
	for _, f := range w.families {
		f.ended = f.ended || f.accountID == w.people[i]
	}
	w.people[i] = w.addPerson()
}

func (w *world) waitAWhile() {
	// No sum of a few of these comes close to a lifetime, since the real clock moves too.
	span := pick(w, []time.Duration{7 * time.Minute, 7 * time.Minute, 70 * time.Minute, 17 * 24 * time.Hour})
	w.now += span
	w.pass(span, w.IntN(2) == 0)
}

// check wants each live access token to prove the agent of the account that consented, and no other secret to prove anyone.
func (w *world) check(families []*family) {
	for _, f := range families {
		proves := func(secret, resource, want string) {
			found, err := w.accounts.CheckKey(w.tb.Context(), &gp.CheckKeyRequest{Key: secret, Resource: resource})
			if found.GetAccount().GetId() != want || found.GetIsPerson() || (want == "") != errors.Is(err, account.ErrKeyInvalid) {
				w.tb.Fatalf("at %s, %s proves %v (%v), want %q", resource, secret, found, err, want)
			}
		}
		for _, grant := range f.grants {
			proves(grant, "/mcp", "")
			proves(familyOf(grant), "/mcp", "")
		}
		for i, token := range f.access {
			want := ""
			if !f.ended && w.now < token.until && len(f.access)-i <= maxAccessTokens {
				want = f.accountID
			}
			proves(token.secret, "/mcp", want)
			proves(token.secret, "/a2a", "")
		}
	}
}

func TestNoSequenceOfCodesAndTokensGivesOneAccountAnothersAccess(t *testing.T) {
	seen := map[string]int{}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &world{fixture: newFixture(t), Rand: rand.New(rand.NewPCG(seed, 0)), labels: map[string]string{}, seen: seen}
			for range 3 {
				clientID, err := w.register()
				expect.NoError(t, err)
				w.people, w.clientIDs = append(w.people, w.addPerson()), append(w.clientIDs, clientID)
			}
			moves := slices.Concat(
				slices.Repeat([]func(){w.spend}, 40),
				slices.Repeat([]func(){w.allow}, 6),
				[]func(){w.splice, w.splice, w.surrender, w.disconnect, w.disconnect, w.replaceAccount, w.waitAWhile, w.waitAWhile})
			w.allow()
			for step := 0; step < 400 && !t.Failed(); step++ {
				pick(w, moves)()
				w.check(w.families[max(0, len(w.families)-5):])
			}
			w.check(w.families)

			w.pass(2*refreshLife, true)
			expect.Equal(t, "what is left", w.count("oauth_connections")+w.count("oauth_access_tokens"), 0)
			expect.Equal(t, "credentials, which are the keys", w.count("credentials"), len(w.people))
		})
	}
	expect.Equal(t, fmt.Sprint("kinds of outcome among ", seen), len(seen), 6)
}
