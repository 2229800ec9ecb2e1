package jev_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/jev"
	"bellteam/internal/test/jevtest"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// answering reaches the stand-in without a socket, so that the clock can be simulated.
func answering(reply jevtest.Reply, header ...string) transport {
	return func(r *http.Request) (*http.Response, error) {
		standIn, w := new(jevtest.Jev), httptest.NewRecorder()
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		standIn.Set(reply)
		standIn.ServeHTTP(w, r)
		return w.Result(), nil
	}
}

func TestAskRetriesAsTheSDKDoesAndNamesEachFailure(t *testing.T) {
	const ms = time.Millisecond
	sound := answering(jevtest.Judge(0, "b"))
	status := func(code int, header ...string) transport {
		return answering(jevtest.Raw(code, `{"detail":"no"}`), header...)
	}
	body := func(text string) []transport { return []transport{answering(jevtest.Raw(200, text))} }
	silent := func(r *http.Request) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	refused := func(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") }

	for name, c := range map[string]struct {
		attempts    []transport
		code        string
		least, most time.Duration
	}{
		"zero is an answer":         {attempts: []transport{sound}},
		"two failures pass":         {[]transport{status(408), refused, sound}, "", 1125 * ms, 1500 * ms},
		"three do not":              {[]transport{status(500), status(429), status(529)}, "JEV_HTTP_529", 1125 * ms, 1500 * ms},
		"no answer":                 {[]transport{silent, silent, silent}, "JEV_TIMEOUT", 31125 * ms, 31500 * ms},
		"no connection":             {[]transport{refused, refused, refused}, "JEV_UNREACHABLE", 1125 * ms, 1500 * ms},
		"Retry-After":               {[]transport{status(429, "Retry-After", "7"), sound}, "", 7000 * ms, 7000 * ms},
		"retry-after-ms":            {[]transport{status(429, "retry-after-ms", "20"), sound}, "", 20 * ms, 20 * ms},
		"Retry-After past a minute": {[]transport{status(429, "Retry-After", "61"), sound}, "", 375 * ms, 500 * ms},
		"a refusal is final":        {attempts: []transport{status(401)}, code: "JEV_HTTP_401"},
		"not JSON":                  {attempts: body("<html>"), code: "JEV_RESPONSE_INVALID"},
		"no probability":            {attempts: body(`{"answers":{"who":{"choice":"b"}}}`), code: "JEV_RESPONSE_INVALID"},
		"a boolean":                 {attempts: body(`{"answers":{"go":{"noul":true},"who":{"choice":"b"}}}`), code: "JEV_RESPONSE_INVALID"},
		"out of range":              {attempts: []transport{answering(jevtest.Judge(1.5, "b"))}, code: "JEV_RESPONSE_INVALID"},
		"a stranger":                {attempts: []transport{answering(jevtest.Judge(1, "c"))}, code: "JEV_RESPONSE_INVALID"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				made, began := 0, time.Now()
				client := jev.Client{BaseURL: "http://127.0.0.1/", HTTP: &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
					made++
					return c.attempts[made-1](r)
				})}}
				answers, err := client.Ask(t.Context(), jevtest.Key, "state", jev.Questions{
					"go": jev.YesNo("Go on?", "yes", "no"), "who": jev.Choice("Who?", map[string]any{"a": "one", "b": "other"}),
				})
				if c.code == "" && (err != nil || answers["who"].Choice != "b") || c.code != "" && (!fault.Is(err, c.code) || strings.Contains(err.Error(), jevtest.Key)) {
					t.Errorf("got %v, %v; want the code %q", answers, err, c.code)
				}
				if took := time.Since(began); made != len(c.attempts) || took < c.least || took > c.most {
					t.Errorf("%d attempts took %v on the simulated clock; want %d in %v to %v", made, took, len(c.attempts), c.least, c.most)
				}
			})
		})
	}
}
