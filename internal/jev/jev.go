// Package jev asks Jev, TypeSafe's model for quick judgements. Its time-outs and retries are those
// of TypeSafe's own SDK.
package jev

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bellteam/internal/fault"
	"bellteam/internal/wait"
)

// The faults, besides JEV_HTTP_ and a status.
const (
	CodeKeyMissing      = "JEV_API_KEY_MISSING"
	CodeResponseInvalid = "JEV_RESPONSE_INVALID"
	CodeTimeout         = "JEV_TIMEOUT"
	CodeUnreachable     = "JEV_UNREACHABLE"
)

const (
	model         = "jev-latest"
	attemptLimit  = 10 * time.Second
	retries       = 2
	firstBackoff  = 500 * time.Millisecond
	maxRetryAfter = time.Minute
	maxReplyBytes = 1 << 20
)

type Client struct {
	BaseURL string
	HTTP    *http.Client
}

// FromEnvironment gives the client for TypeSafe's service, or for the one that TYPESAFE_BASE_URL names.
func FromEnvironment() Client {
	address := cmp.Or(strings.TrimSpace(os.Getenv("TYPESAFE_BASE_URL")), "https://api.typesafe.ai")
	return Client{BaseURL: address, HTTP: http.DefaultClient}
}

// Ask has Jev judge state, and gives an answer to each question. Unless ctx has ended, an error is a
// fault, whose sentence never holds the key.
func (c Client) Ask(ctx context.Context, key string, state any, questions Questions) (map[string]Answer, error) {
	if key == "" {
		return nil, fault.Conflict(CodeKeyMissing,
			"Jev is switched on but has no API key. Enter one in the settings, or switch it off.")
	}
	body, err := json.Marshal(map[string]any{"model": model, "state": state, "questions": questions}, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	for attempt := 0; ; attempt++ {
		reply := c.send(ctx, key, body)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case reply.failure == nil:
			return readAnswers(reply.body, questions)
		case !reply.retryable || attempt == retries:
			return nil, reply.failure
		}
		wait.For(ctx, pause(reply.header, attempt))
	}
}

// reply is what came of one attempt.
type reply struct {
	header    http.Header
	body      []byte
	failure   error
	retryable bool
}

func (c Client) send(ctx context.Context, key string, body []byte) reply {
	ctx, cancel := context.WithTimeout(ctx, attemptLimit)
	defer cancel()
	address := strings.TrimRight(c.BaseURL, "/") + "/v1/systemone"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return reply{failure: fault.Upstream(CodeUnreachable, "TYPESAFE_BASE_URL is not a URL.")}
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.HTTP.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return reply{failure: fault.Upstream(CodeTimeout, "Jev did not answer within %s.", attemptLimit), retryable: true}
	case err != nil:
		return reply{failure: fault.Upstream(CodeUnreachable, "Jev cannot be reached: %v.", err), retryable: true}
	case response.StatusCode/100 == 2:
		return reply{body: body}
	}
	status := response.StatusCode
	return reply{
		header:    response.Header,
		failure:   fault.Upstream(fmt.Sprintf("JEV_HTTP_%d", status), "%s", explain(status)),
		retryable: status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500,
	}
}

// explain never uses the reply's own text, which may quote the request.
func explain(status int) string {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return "Jev refused the API key. Check it in the settings."
	case http.StatusTooManyRequests:
		return "Jev's rate limit has been reached."
	default:
		return fmt.Sprintf("Jev answered with the status %d.", status)
	}
}

// pause is the wait that the server asks for, if that is reasonable, and otherwise a back-off.
func pause(header http.Header, attempt int) time.Duration {
	asked := time.Duration(-1)
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		asked = time.Duration(milliseconds * float64(time.Millisecond))
	} else if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		asked = time.Duration(seconds * float64(time.Second))
	} else if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		asked = time.Until(at)
	}
	if asked >= 0 && asked <= maxRetryAfter {
		return asked
	}
	backoff := firstBackoff << attempt
	return backoff - rand.N(backoff/4)
}
