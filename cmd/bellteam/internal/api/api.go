// Package api is the command line's client of BellTeam's HTTP API, on this machine or on another.
package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"bellteam/internal/fault"
	"bellteam/internal/wait"
	"bellteam/internal/wire"
)

// attempts is how often a request is sent whose connection is cut before the answer.
const attempts = 3

// A Client calls one server.
type Client struct {
	// Address has a scheme and a host, and no slash after them.
	Address string
	// Token gives the bearer token, or "". It is asked for each request, since a restart of the server may change it.
	Token func() string
	// IsUp is set for a server on this machine, which is never reached through a proxy.
	IsUp func() bool
}

// An Object is a body that has only the keys that it is given.
type Object = map[string]any

// An Encoded is a body that is sent as it is.
type Encoded struct {
	Type  string
	Bytes []byte
}

// Path gives the path of a route from its parts after /api, each of which stays one part.
func Path(parts ...string) string {
	path := []string{"/api"}
	for _, part := range parts {
		path = append(path, url.PathEscape(part))
	}
	return strings.Join(path, "/")
}

// Call is Do, and reads the answer into response, unless that is nil.
func (c *Client) Call(ctx context.Context, method, path string, body any, response proto.Message) error {
	answer, err := c.Do(ctx, method, path, body)
	if err != nil || response == nil {
		return err
	}
	return c.Decode(answer, response)
}

// Decode reads an answer of the server.
func (c *Client) Decode(answer []byte, response proto.Message) error {
	if err := (wire.Decoder{}).Decode(bytes.NewReader(answer), response); err != nil {
		// Not wrapped: the decoder's fault would pass for a refusal by the server.
		return fmt.Errorf("%s does not answer as this version of BellTeam does: %s", c.Address, err.Error())
	}
	return nil
}

// Do sends a request and gives its answer. The body is nil, an Encoded, a message, or anything that encoding/json takes.
// A request that is cut off is sent again under the same Idempotency-Key, so a write is done once.
func (c *Client) Do(ctx context.Context, method, path string, body any) ([]byte, error) {
	encoded, err := encode(body)
	if err != nil {
		return nil, err
	}
	key := rand.Text()
	for attempt := 1; ; attempt++ {
		response, err := c.send(ctx, method, path, encoded, key)
		var answer []byte
		if err == nil {
			if err := c.refusal(response); err != nil {
				return nil, err
			}
			answer, err = io.ReadAll(response.Body)
			_ = response.Body.Close()
		}
		if err == nil {
			return answer, nil
		}
		if failed, _ := errors.AsType[*net.OpError](err); attempt == attempts || attempt == 1 && failed != nil && failed.Op == "dial" {
			return nil, fmt.Errorf("reach %s: %w", c.Address, err)
		}
		wait.For(ctx, time.Duration(attempt)*200*time.Millisecond)
	}
}

// Open gives the body of a GET, for an answer that does not end.
func (c *Client) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	response, err := c.send(ctx, http.MethodGet, path, Encoded{}, "")
	if err != nil {
		return nil, fmt.Errorf("reach %s: %w", c.Address, err)
	}
	return response.Body, c.refusal(response)
}

func encode(body any) (encoded Encoded, err error) {
	encoded.Type = "application/json"
	switch body := body.(type) {
	case nil:
	case Encoded:
		encoded = body
	case proto.Message:
		encoded.Bytes = wire.Marshal(body)
	default:
		encoded.Bytes, err = json.Marshal(body)
	}
	return encoded, err
}

func (c *Client) send(ctx context.Context, method, path string, body Encoded, key string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.Address+path, bytes.NewReader(body.Bytes))
	if err != nil {
		return nil, err
	}
	if method != http.MethodGet {
		request.Header.Set("Content-Type", body.Type)
		request.Header.Set("Idempotency-Key", key)
	}
	token := c.Token()
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	transport := http.DefaultTransport
	if c.IsUp != nil {
		transport = &http.Transport{DisableKeepAlives: true}
	}
	// Not through an http.Client: a redirect leads to a proxy's login page.
	response, err := transport.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized && c.Token() != token { // The server has started anew meanwhile.
		_ = response.Body.Close()
		return c.send(ctx, method, path, body, key)
	}
	return response, err
}

// refusal turns any answer but a success into an error, and then closes its body.
func (c *Client) refusal(response *http.Response) error {
	if response.StatusCode/100 == 2 {
		return nil
	}
	defer response.Body.Close()
	var sent struct {
		Error, Message string
		ForGuests      string `json:"error_description"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&sent) != nil || sent.Error == "" {
		return fmt.Errorf("%s answered %s, and not as BellTeam does", c.Address, response.Status)
	}
	return &fault.Error{Class: classOf(response.StatusCode), Code: sent.Error, Message: cmp.Or(sent.Message, sent.ForGuests)}
}

func classOf(status int) codes.Code {
	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return codes.InvalidArgument
	case http.StatusUnauthorized:
		return codes.Unauthenticated
	case http.StatusForbidden:
		return codes.PermissionDenied
	case http.StatusConflict:
		return codes.FailedPrecondition
	default:
		return codes.Unavailable
	}
}
