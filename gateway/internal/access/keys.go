package access

import (
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	// keyLifetime is how long a key that Cloudflare has withdrawn can still be trusted.
	keyLifetime = time.Hour
	// Anyone can make up key ids. They cause fetchBurst fetches, and then one each fetchEvery.
	fetchBurst   = 3
	fetchEvery   = 10 * time.Second
	fetchTimeout = 10 * time.Second
	maxKeysBytes = 1 << 20
)

var (
	errNoKeys     = errors.New("the team's keys cannot be had")
	errUnknownKey = errors.New("the team has no such key")
)

// A keySet is the keys with which one team signs. It fetches them when it meets an id that it lacks.
type keySet struct {
	client   *http.Client
	address  string
	allowed  *rate.Limiter
	fetching singleflight.Group
	last     atomic.Pointer[fetched]
}

type fetched struct {
	keys map[string]crypto.PublicKey
	at   time.Time
}

func newKeySet(client *http.Client, address string) *keySet {
	return &keySet{client: client, address: address, allowed: rate.NewLimiter(rate.Every(fetchEvery), fetchBurst)}
}

func (s *keySet) find(ctx context.Context, id string) (crypto.PublicKey, error) {
	if key, err := s.known(id); err == nil {
		return key, nil
	}
	_, _, _ = s.fetching.Do("", func() (any, error) {
		if _, err := s.known(id); err != nil && s.allowed.Allow() {
			// Others wait for this fetch too, so it outlives its own request.
			if err := s.fetch(context.WithoutCancel(ctx)); err != nil {
				slog.WarnContext(ctx, "fetch the keys of Cloudflare Access", "error", err)
			}
		}
		return nil, nil
	})
	return s.known(id)
}

func (s *keySet) known(id string) (crypto.PublicKey, error) {
	switch last := s.last.Load(); {
	case last == nil, time.Since(last.at) > keyLifetime:
		return nil, errNoKeys
	case last.keys[id] == nil:
		return nil, errUnknownKey
	default:
		return last.keys[id], nil
	}
}

func (s *keySet) fetch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address, nil)
	if err != nil {
		return err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var set struct{ Keys []json.RawMessage }
	err = json.NewDecoder(io.LimitReader(response.Body, maxKeysBytes)).Decode(&set)
	if err != nil || response.StatusCode != http.StatusOK || len(set.Keys) == 0 {
		return fmt.Errorf("%s answered %d, and no keys: check the team domain", s.address, response.StatusCode)
	}
	keys := map[string]crypto.PublicKey{}
	for _, encoded := range set.Keys {
		// One key that cannot be read must not cost the others.
		var key jose.JSONWebKey
		if key.UnmarshalJSON(encoded) == nil {
			keys[key.KeyID] = key.Key
		}
	}
	s.last.Store(&fetched{keys, time.Now()})
	return nil
}

// A signatureCheck is the oidc.KeySet for one token. oidc.RemoteKeySet would fetch for every made-up key
// id, and trust a withdrawn key for ever.
type signatureCheck struct {
	keys *keySet
	// keyErr is why the token's key was not found. The verifier passes on only an error's text.
	keyErr error
}

func (c *signatureCheck) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	signed, err := jose.ParseSignedCompact(token, []jose.SignatureAlgorithm{jose.RS256})
	if err != nil {
		return nil, err
	}
	key, err := c.keys.find(ctx, signed.Signatures[0].Header.KeyID)
	if err != nil {
		c.keyErr = err
		return nil, err
	}
	return signed.Verify(key)
}
