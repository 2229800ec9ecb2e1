package channel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"

	"bellteam/internal/fault"
	"bellteam/notifyd/internal/outside"
)

const (
	codeURLInvalid = "CHANNEL_URL_INVALID"
	maxURLBytes    = 4096
	maxReplyBytes  = 1 << 20
	// sendTimeout is for all the requests of one notification.
	sendTimeout = 15 * time.Second
)

var errNoAnswer = errors.New("it did not answer in time")

// A sender is all that calls shoutrrr. Its errors have no part of the URL.
type sender struct {
	address string
	// life ends its requests, which shoutrrr makes without a context.
	life   context.Context
	client *http.Client
	// idle is Matrix's service after a success, since each new one signs in. No other is used twice: ntfy's would send
	// its first title and link again.
	idle atomic.Pointer[types.Service]
}

func newSender(ctx context.Context, address string) *sender {
	return &sender{address: address, life: ctx, client: outside.NewClient(outside.NewTransport())}
}

func (s *sender) close() { s.client.CloseIdleConnections() }

// checkURL refuses what shoutrrr could not send to. It calls nobody, except to sign in to Matrix with a password.
func checkURL(ctx context.Context, address string) error {
	switch {
	case len(address) > maxURLBytes:
		return fault.Invalid(codeURLInvalid, "The URL has %d bytes; the limit is %d.", len(address), maxURLBytes)
	case !strings.Contains(address, "://") || services[schemeOf(address)] == nil:
		return fault.Invalid(codeURLInvalid, "url must be a shoutrrr URL, such as ntfy://ntfy.sh/TOPIC, for one of these services: %s. "+
			"For a plain webhook, put generic+ before its https://.", strings.Join(slices.Sorted(maps.Keys(services)), ", "))
	}
	s := newSender(ctx, address)
	defer s.close()
	err := s.guard(ctx, func() error {
		_, err := s.open()
		return err
	})
	if err != nil {
		return fault.Invalid(codeURLInvalid, "This %s URL does not work: %v.", schemeOf(address), err)
	}
	return nil
}

func (s *sender) send(ctx context.Context, n notification) error {
	return s.guard(ctx, func() error {
		service, err := s.open()
		if err != nil {
			return err
		}
		message, params := n.shapeFor(service)
		if err := service.Send(message, &params); err != nil {
			return err
		}
		if schemeOf(s.address) == "matrix" {
			s.idle.Store(&service)
		}
		return nil
	})
}

// open gives a service that no other goroutine has.
func (s *sender) open() (types.Service, error) {
	if idle := s.idle.Swap(nil); idle != nil {
		return *idle, nil
	}
	address, err := url.Parse(s.address)
	create := services[schemeOf(s.address)]
	if err != nil || create == nil {
		return nil, errors.New("it is malformed. Signs such as #, / and % in a password must be percent-encoded")
	}
	service := create()
	if custom, ok := service.(types.CustomURLService); ok && strings.Contains(address.Scheme, "+") {
		if address, err = custom.GetServiceURLFromCustom(address); err != nil {
			return nil, err
		}
	}
	// Matrix needs the client during Initialize, and others replace it there.
	s.lendClient(service)
	if err := service.Initialize(address, log.New(io.Discard, "", 0)); err != nil {
		return nil, err
	}
	s.lendClient(service)
	return service, nil
}

func (s *sender) lendClient(service types.Service) {
	if setter, ok := service.(types.HTTPClientSetter); ok {
		setter.SetHTTPClient(s)
	}
}

// Do makes shoutrrr's requests. Its own clients ignore HTTPS_PROXY, or have no time limit.
func (s *sender) Do(request *http.Request) (*http.Response, error) {
	response, err := s.client.Do(request.WithContext(s.life)) //nolint:gosec // The owner has chosen the address.
	if err != nil {
		return nil, outside.Cause(err)
	}
	if response.StatusCode/100 == 3 { // Some services would take it for a success.
		_ = response.Body.Close()
		return nil, fmt.Errorf("it answered with a redirect (%d)", response.StatusCode)
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	return response, nil
}

// guard runs shoutrrr's code, which cannot be cancelled, and which indexes a URL's parts without always counting them.
func (s *sender) guard(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if recover() != nil {
				done <- errors.New("a part of it is missing")
			}
		}()
		done <- work()
	}()
	select {
	case err := <-done:
		return explain(err, s.address)
	case <-time.After(sendTimeout):
		return errNoAnswer
	case <-ctx.Done():
		return ctx.Err()
	}
}
