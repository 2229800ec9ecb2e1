package channel

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"bellteam/internal/test/expect"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// No request leaves the process: each service gets as far as the transport, which refuses it and quotes it.
func TestServicesTakeTheNotificationAndTheirErrorsHideTheURL(t *testing.T) {
	const secret = "hush4711token"
	for _, address := range []string{
		"bark://:" + secret + "@127.0.0.1:1",
		"discord://" + secret + "@693853386302554172",
		"generic+http://127.0.0.1:1/" + secret + "?template=json",
		"gotify://127.0.0.1:1/A" + secret + "x",
		"matrix://:" + secret + "@127.0.0.1:1",
		"mattermost://127.0.0.1:1/" + secret,
		"ntfy://me:" + secret + "@127.0.0.1:1/" + secret,
		"pushover://shoutrrr:" + secret + "@" + secret,
		"slack://hook:AAAAAAAAA-BBBBBBBBB-" + secret + "12345678901@webhook",
	} {
		s := newSender(t.Context(), address)
		s.client.Transport = transport(func(r *http.Request) (*http.Response, error) {
			if r.Body != nil {
				body, _ := io.ReadAll(r.Body)
				if schemeOf(address) == "slack" && strings.Contains(string(body), "u003c!channel") {
					t.Errorf("Slack gets markup: %s", body)
				}
			}
			return nil, errors.New("turned away: " + r.URL.Path + " " + r.URL.String())
		})
		err := s.send(t.Context(), notification{title: "Mio", body: "<!channel>", link: "https://bell.example/"})
		if err == nil || !strings.Contains(err.Error(), "turned away") || strings.Contains(err.Error(), secret) {
			t.Errorf("%s gave: %v", schemeOf(address), err)
		}
	}
}

func TestAnEncodedPasswordIsHiddenInBothForms(t *testing.T) {
	err := explain(errors.New("535 no user with pa%C3%9F or paß"), "smtp://me:pa%C3%9F@127.0.0.1")
	expect.Equal(t, "the error", err.Error(), "535 no user with ***%***%*** or ***")
}
