// Package limit keeps one client of the public door from taking what the others need. Each account and each address
// has a share of the open calls, a call that stalls is ended, and so is one whose credential has been revoked.
package limit

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"bellteam/gateway/internal/clientaddr"
	"bellteam/internal/fault"
	"bellteam/internal/network/httpio"
)

// A load is a number of open calls, and the bytes that their bodies have brought so far.
type load struct{ calls, bytes int }

// A share is the most that some of the callers may hold together.
type share struct {
	// holder names those callers in a refusal.
	holder string
	// key tells them from others with the same kind of share.
	key  string
	most load
}

var (
	everyone = share{holder: "All guests together", most: load{calls: 8192, bytes: 512 << 20}}
	// visitors leaves room for the accounts, however many addresses strangers have.
	visitors = share{holder: "All callers with no key together", most: load{calls: 2048, bytes: 64 << 20}}
)

func accountShare(id string) share {
	return share{holder: "An account", key: id, most: load{calls: 256, bytes: 64 << 20}}
}

func addressShare(address string) share {
	return share{holder: "The accounts at one address", key: address, most: load{calls: 1024, bytes: 128 << 20}}
}

func visitorShare(address string) share {
	return share{holder: "An address with no key", key: address, most: load{calls: 128, bytes: 16 << 20}}
}

// Calls admits the calls of one listener. The zero value has no patience, so set that.
type Calls struct {
	// Patience is how long a body or an answer may stand still.
	Patience time.Duration

	mu   sync.Mutex // Guards the rest.
	held map[share]load
	// bearers has the open calls of accounts, each with the credential that let it in.
	bearers map[*call]string
}

// ForVisitor passes on a call that has no credential, within its address's share.
func (c *Calls) ForVisitor(next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		return c.serve(w, r, "", []share{visitorShare(clientaddr.Of(r)), visitors, everyone}, next)
	}
}

// ForAccount passes on a call of an account, within its share and its address's.
func (c *Calls) ForAccount(accountID string, next httpio.Handler) httpio.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		shares := []share{accountShare(accountID), everyone}
		// Loopback may be a tunnel that was not declared, with all the guests behind it.
		if address := clientaddr.Of(r); !clientaddr.Parse(address).IsLoopback() {
			shares = append(shares, addressShare(address))
		}
		return c.serve(w, r, httpio.Bearer(r), shares, next)
	}
}

func (c *Calls) serve(w http.ResponseWriter, r *http.Request, bearer string, shares []share, next httpio.Handler) error {
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	one := &call{ResponseWriter: w, calls: c, shares: shares, body: r.Body, cancel: cancel, isRead: r.ContentLength == 0}
	if err := c.take(one, load{calls: 1}); err != nil {
		return err
	}
	c.follow(one, bearer)
	defer c.release(one)
	r = r.WithContext(ctx)
	r.Body = requestBody{one}
	err := next(one, r)
	if cause, isEnded := fault.As(context.Cause(ctx)); isEnded && err != nil {
		return cause
	}
	return err
}

// take adds to what a call holds, if each of its shares has room.
func (c *Calls) take(one *call, more load) error {
	const retryAfter = 5 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range one.shares {
		switch held := c.held[s]; {
		case held.calls+more.calls > s.most.calls:
			return fault.RateLimited(retryAfter, fmt.Sprintf("%s can have %d calls and sockets open at once.", s.holder, s.most.calls))
		case held.bytes+more.bytes > s.most.bytes:
			return fault.RateLimited(retryAfter, fmt.Sprintf("%s can send %d MiB at once.", s.holder, s.most.bytes>>20))
		}
	}
	c.addLocked(one, more)
	return nil
}

func (c *Calls) addLocked(one *call, more load) {
	if c.held == nil {
		c.held = map[share]load{}
	}
	one.held = load{one.held.calls + more.calls, one.held.bytes + more.bytes}
	for _, s := range one.shares {
		c.held[s] = load{c.held[s].calls + more.calls, c.held[s].bytes + more.bytes}
		if c.held[s].calls == 0 {
			delete(c.held, s)
		}
	}
}

func (c *Calls) follow(one *call, bearer string) {
	if bearer == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bearers == nil {
		c.bearers = map[*call]string{}
	}
	c.bearers[one] = bearer
}

func (c *Calls) release(one *call) {
	one.finish()
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.bearers, one)
	c.addLocked(one, load{-one.held.calls, -one.held.bytes})
}
