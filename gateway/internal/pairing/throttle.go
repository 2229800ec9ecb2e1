package pairing

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"bellteam/internal/fault"
)

const (
	// An address has attemptBurst attempts, and then one each attemptEvery.
	attemptBurst = 10
	attemptEvery = 10 * time.Second
	// maxAddresses bounds the memory. Addresses beyond it share one allowance.
	maxAddresses = 1024
)

// A throttle counts requests for a code, and wrong links and codes. The zero value is ready.
type throttle struct {
	mu         sync.Mutex
	allowances map[netip.Addr]*rate.Limiter
}

func (t *throttle) spend(from netip.Addr) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.allowances == nil {
		t.allowances = map[netip.Addr]*rate.Limiter{}
	}
	maps.DeleteFunc(t.allowances, func(_ netip.Addr, allowance *rate.Limiter) bool { return allowance.Tokens() >= attemptBurst })
	if from.IsLoopback() { // A process can take any of 127/8.
		from = netip.IPv6Loopback()
	}
	if t.allowances[from] == nil && len(t.allowances) >= maxAddresses {
		from = netip.IPv6Unspecified()
	}
	if t.allowances[from] == nil {
		t.allowances[from] = rate.NewLimiter(rate.Every(attemptEvery), attemptBurst)
	}
	if !t.allowances[from].Allow() {
		return fault.RateLimited(attemptEvery, "There have been too many attempts to pair.")
	}
	return nil
}
