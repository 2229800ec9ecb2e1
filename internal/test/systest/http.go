package systest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"bellteam/internal/test/expect"
)

// Object is a request's body, for when a literal would need quoting.
type Object = map[string]any

// A Response has been read whole and checked against the OpenAPI document.
type Response struct {
	JSON
	Status int
	Header http.Header
}

var client = &http.Client{
	Transport:     &http.Transport{}, // no proxy
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// NoToken is a header for Do that leaves the owner's token out.
const NoToken = "Authorization: "

// Get returns the answer to a GET, which must be 200.
func (s *Server) Get(path string) JSON {
	s.tb.Helper()
	return s.Do("GET "+path, nil).Has(http.StatusOK)
}

// Do sends a request such as "PATCH /api/owner", with headers such as "Origin: http://other.example".
// A whole URL may stand for the path. A body that is a string or bytes goes as it is, and any other as JSON.
func (s *Server) Do(line string, body any, headers ...string) *Response {
	s.tb.Helper()
	document := s.document() // The request may end the first run, and with it the right to read this.
	response, err := client.Do(s.Request(line, body, headers...))
	expect.NoError(s.tb, err)
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	expect.NoError(s.tb, err)
	r := &Response{JSON{Raw: raw, tb: s.tb, source: describe(line, body)}, response.StatusCode, response.Header}
	if err := document.check(response, raw); err != nil {
		s.tb.Errorf("%s answered %d against the OpenAPI document: %v\n%.3000s", line, r.Status, err, raw)
	}
	return r
}

func describe(line string, body any) string {
	if body == nil {
		return line
	}
	return fmt.Sprintf("%s %.120s", line, encode(body))
}

func encode(body any) []byte {
	switch body := body.(type) {
	case nil:
		return nil
	case []byte:
		return body
	case string:
		return []byte(body)
	}
	data, err := json.Marshal(body)
	if err != nil {
		panic(err) // a mistake in the test
	}
	return data
}

// Request builds what Do sends, for a test that expects the connection to fail.
func (s *Server) Request(line string, body any, headers ...string) *http.Request {
	s.tb.Helper()
	method, path, _ := strings.Cut(line, " ")
	if strings.HasPrefix(path, "/") {
		path = s.URL + path
	}
	request, err := http.NewRequestWithContext(Context(s.tb), method, path, bytes.NewReader(encode(body)))
	expect.NoError(s.tb, err)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	isAsSeat := slices.ContainsFunc(headers, func(header string) bool { return strings.HasPrefix(header, "X-Bellteam-Seat: ") })
	if strings.HasPrefix(path, s.URL+"/") || isAsSeat {
		request.Header.Set("Authorization", "Bearer "+s.Token)
	}
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			request.Host = value
		} else {
			request.Header.Set(name, value)
		}
	}
	return request
}

// Has fails the test unless the response has that status.
func (r *Response) Has(status int) JSON {
	r.tb.Helper()
	if r.Status != status {
		r.tb.Fatalf("%s answered %d, want %d: %.3000s", r.source, r.Status, status, r.Raw)
	}
	return r.JSON
}

// HasHeaders checks headers such as "Cache-Control: no-store", in which * stands for any text.
func (r *Response) HasHeaders(headers ...string) {
	r.tb.Helper()
	for _, header := range headers {
		if name, want, _ := strings.Cut(header, ": "); !glob(want, r.Header.Get(name)) {
			r.tb.Errorf("%s answered with %s: %q, want %q", r.source, name, r.Header.Get(name), want)
		}
	}
}

// Refuses checks for an error with that status and code, and with a sentence that holds each of the words.
func (r *Response) Refuses(status int, code string, words ...string) {
	r.tb.Helper()
	var fault struct{ Error, Message string }
	_ = json.Unmarshal(r.Raw, &fault) // Anything else fails below.
	gotCode, _, _ := strings.Cut(fault.Error, ":")
	if r.Status != status || gotCode != code || !strings.Contains(fault.Message, " ") {
		r.tb.Errorf("%s answered %d %.500s, want %d %s with a sentence", r.source, r.Status, r.Raw, status, code)
		return
	}
	for _, word := range words {
		if !strings.Contains(fault.Message, word) {
			r.tb.Errorf("%s answered %q, which does not mention %q", r.source, fault.Message, word)
		}
	}
}

// DoPlainly sends a request from any goroutine, and fails unless it gets that status.
func DoPlainly(client *http.Client, request *http.Request, status int) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != status {
		err = fmt.Errorf("%s %s answered %d %s", request.Method, request.URL, response.StatusCode, body)
	}
	return err
}
