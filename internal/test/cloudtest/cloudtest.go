// Package cloudtest stands in, on loopback, for the services that BellTeam calls on the internet:
// Cloudflare Access, Apple's and a browser's push services, Telegram, a relay and a verifier of purchases.
package cloudtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"testing"

	"bellteam/internal/test/scripted"
	"bellteam/internal/test/telegramtest"
)

// The addresses at which it answers, besides Apple's.
const (
	TeamDomain = "team.example"
	WebPush    = "https://push.example"
	// Vendor is whoever ships the app: it has the relay and the verifier.
	Vendor = "https://vendor.example"
)

// Cloud is all the services at once.
type Cloud struct {
	*scripted.Site
	Access   *Access
	Telegram *telegramtest.API
	apple
	tb testing.TB

	mu       sync.Mutex // Guards the rest.
	pushes   []Push
	answers  map[string]Answer
	browsers map[string]browser
	verdict  Answer
	verified int
}

// A Push is what a service was asked to deliver, once it had checked who asks.
type Push struct {
	// To is a device's token, or the name of a browser.
	To      string            `json:"to"`
	Host    string            `json:"host"`
	Headers map[string]string `json:"headers"`
	Payload json.RawMessage   `json:"payload"`
}

// An Answer is given in place of the usual one.
type Answer struct {
	Status int
	Body   string
	// Wait, if set, holds it back until it is closed.
	Wait <-chan struct{}
}

// Start listens until the test ends.
func Start(tb testing.TB) *Cloud {
	tb.Helper()
	c := &Cloud{tb: tb, Access: NewAccess(), apple: newApple(), answers: map[string]Answer{}, browsers: map[string]browser{}}
	c.Telegram = telegramtest.New()
	routes := http.NewServeMux()
	routes.Handle("GET "+TeamDomain+"/cdn-cgi/access/certs", c.Access)
	routes.HandleFunc("POST /3/device/{token}", c.serveApple)
	routes.HandleFunc("POST push.example/{name}", c.serveWebPush)
	routes.HandleFunc("GET vendor.example/v1/notifications/status", serveRelayStatus)
	routes.HandleFunc("POST vendor.example/v1/notifications/send", c.serveRelay)
	routes.HandleFunc("POST vendor.example/v1/subscriptions/verify", c.serveVerifier)
	for _, method := range []string{"GET ", "POST "} {
		routes.Handle(method+telegramtest.Host+"/", c.Telegram)
	}
	hosts := []string{TeamDomain, telegramtest.Host, "push.example", "vendor.example", "api.push.apple.com", "api.sandbox.push.apple.com"}
	var err error
	if c.Site, err = scripted.StartSite(hosts, routes, "h2", "http/1.1"); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(c.Close)
	return c
}

// AnswerFor sets how the pushes to one device are answered from now on. The zero Answer accepts them.
func (c *Cloud) AnswerFor(to string, answer Answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers[to] = answer
}

// Pushes gives those for one device, oldest first.
func (c *Cloud) Pushes(to string) []Push {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.pushes), func(push Push) bool { return push.To != to })
}

func (c *Cloud) take(w http.ResponseWriter, r *http.Request, to string, payload []byte, usual Answer) {
	push := Push{To: to, Host: r.Host, Headers: map[string]string{}, Payload: payload}
	for name := range r.Header {
		push.Headers[name] = r.Header.Get(name)
	}
	c.mu.Lock()
	answer := c.answers[to]
	c.pushes = append(c.pushes, push)
	c.mu.Unlock()
	if answer.Wait != nil {
		select {
		case <-answer.Wait:
		case <-r.Context().Done():
		}
	}
	if answer.Status == 0 {
		answer = usual
	}
	answer.write(w)
}

func (a Answer) write(w http.ResponseWriter) {
	w.WriteHeader(cmp.Or(a.Status, http.StatusOK))
	_, _ = w.Write([]byte(a.Body))
}

// must is for what fails only when the system has no randomness.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
