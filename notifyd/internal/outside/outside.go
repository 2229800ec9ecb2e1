// Package outside is how notifyd calls services on the internet.
package outside

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	timeout       = 10 * time.Second
	maxReplyBytes = 64 << 10
)

// NewTransport honours HTTPS_PROXY, and speaks HTTP/2 where it is offered.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		// Apple asks that connections be kept. A router forgets them in silence, which the pings find out.
		IdleConnTimeout: 10 * time.Minute, HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
	}
}

// NewClient follows no redirect, which would lead round the checks of an address.
func NewClient(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport: transport, Timeout: timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Call posts body as JSON, or gets the address if body is nil.
func Call(ctx context.Context, client *http.Client, address string, body any) (status int, reply []byte, err error) {
	method, content := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		if content, err = json.Marshal(body); err != nil {
			return 0, nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, Cause(err)
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return response.StatusCode, reply, err
}

// Cause gives a request's error without its address, which may hold a device's token.
func Cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
