package systest

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"bellteam/internal/test/cloudtest"
	"bellteam/internal/test/expect"
)

// PhoneOrigin is the address by which the devices of a Cloud know the server.
const PhoneOrigin = "https://bell.example"

// A Cloud is the stand-in for the services on the internet, with the server that calls them.
type Cloud struct {
	*cloudtest.Cloud
	s *Server
}

// StandInForCloud, before a Start, leads all the server's HTTPS requests to the stand-in.
func (s *Server) StandInForCloud() Cloud {
	s.tb.Helper()
	cloud := cloudtest.Start(s.tb)
	env, err := cloud.Env(filepath.Join(s.Home, "cloud.pem"))
	expect.NoError(s.tb, err)
	s.Env = append(s.Env, env...)
	return Cloud{cloud, s}
}

// ApnsKey is the body that gives the server the key that Apple's stand-in knows.
func (c Cloud) ApnsKey() Object {
	return Object{"teamId": cloudtest.TeamID, "topic": cloudtest.Topic, "keyId": cloudtest.KeyID, "key": c.AppleKey()}
}

// SetUpApple saves that key, and switches the feature on.
func (c Cloud) SetUpApple() {
	c.s.tb.Helper()
	c.s.Do("PUT /api/notifications/apns", c.ApnsKey()).Has(200)
	c.s.Do("PATCH /api/settings/notifications", `{"enabled":true}`).Has(200)
}

// A Device is a phone or a browser that has registered.
type Device struct {
	// To is a phone's token, or a browser's name.
	To    string
	cloud Cloud
	read  int
}

// Phone registers an Apple device whose token repeats one hexadecimal digit. That is also its name.
func (c Cloud) Phone(digit string, fields ...Object) *Device {
	c.s.tb.Helper()
	token := strings.Repeat(digit, 64)
	body := Object{"token": token, "environment": "production", "server": PhoneOrigin, "name": digit}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	c.s.Do("POST /api/notifications/devices", body).Has(200).Is(`{"registered":true}`)
	return &Device{To: token, cloud: c}
}

// Subscription is the body with which a browser registers.
func (c Cloud) Subscription(name string) Object {
	c.s.tb.Helper()
	body := c.Subscribe(name, c.s.Get("/api/notifications/browsers/key").Text("publicKey"))
	body["server"], body["name"] = PhoneOrigin, name
	return body
}

// Browser registers one.
func (c Cloud) Browser(name string) *Device {
	c.s.tb.Helper()
	c.s.Do("POST /api/notifications/browsers", c.Subscription(name)).Has(200)
	return &Device{To: name, cloud: c}
}

// Next waits for the device's next push, and gives it as {host, headers, payload}.
func (d *Device) Next() JSON {
	tb := d.cloud.s.tb
	tb.Helper()
	Eventually(tb, func() error {
		if got := len(d.cloud.Pushes(d.To)); got <= d.read {
			return fmt.Errorf("%.8s has had only %d pushes", d.To, got)
		}
		return nil
	})
	d.read++
	return JSON{Raw: encode(d.cloud.Pushes(d.To)[d.read-1]), tb: tb, source: fmt.Sprintf("push %d to %.8s", d.read, d.To)}
}

// StartWithCloud starts a server with stand-ins for Cloudflare and the push services.
func StartWithCloud(t *testing.T, flags ...string) (*Server, Cloud) {
	s := New(t)
	cloud := s.StandInForCloud()
	s.Flags = flags
	s.Start()
	return s, cloud
}
