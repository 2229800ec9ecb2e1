// Package access decides who may come in on the owner's listener.
package access

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/network/lan"
	pb "bellteam/proto/bellteam/v1"
)

// CodeNotLocal is the fault of a request that would need a login, where there is none to be had.
const CodeNotLocal = "NOT_LOCAL"

// Policy says which requests are local, and so need no login. The zero value is the default.
type Policy struct {
	// OwnerFrom is where a local request may come from. Empty means the private networks.
	OwnerFrom []netip.Prefix
	// AllowHosts are names that count as local, besides those that always do.
	AllowHosts []string
	// TrustProxy declares that a proxy in front signs people in.
	TrustProxy bool
	// Tokens judges every other request.
	Tokens *Tokens
}

// A Pass says how a request is authenticated.
type Pass struct {
	Mode pb.AuthMode
	// Until is when its token expires. It is zero for a local request.
	Until time.Time
}

type passKey struct{}

// WithPass keeps a request's pass for its handler.
func WithPass(r *http.Request, pass Pass) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), passKey{}, pass))
}

func PassOf(r *http.Request) Pass {
	pass, _ := r.Context().Value(passKey{}).(Pass)
	return pass
}

// Admit fails unless a request is the owner's.
func (p Policy) Admit(r *http.Request) (Pass, error) {
	notLocal := p.checkLocal(r)
	if notLocal == nil {
		return Pass{Mode: pb.AuthMode_AUTH_MODE_LOCAL}, nil
	}
	until, err := p.Tokens.verify(r.Context(), r.Header.Get(TokenHeader))
	if errors.Is(err, errOff) {
		// There is no login to send a client to.
		return Pass{Mode: pb.AuthMode_AUTH_MODE_LOCAL}, notLocal
	}
	return Pass{pb.AuthMode_AUTH_MODE_CLOUDFLARE, until}, err
}

// checkLocal lets a header make a request foreign, but never local: a tunnel connects from a private
// address, and can be told to send any Host.
func (p Policy) checkLocal(r *http.Request) error {
	has := func(headers ...string) bool {
		return slices.ContainsFunc(headers, func(header string) bool { return len(r.Header.Values(header)) > 0 })
	}
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // An address that does not parse is in no network.
	host := lan.HostName(r.Host)
	switch {
	case has("Cf-Ray", "Cf-Connecting-Ip", "Cf-Warp-Tag-Id", TokenHeader):
		return fault.Forbidden(CodeNotLocal, "This request came through Cloudflare, and Cloudflare Access is off. "+
			"Switch it on from your own network, under Settings, Optional features.")
	case has("Tailscale-Funnel-Request"):
		return fault.Forbidden(CodeNotLocal,
			"This request came through Tailscale Funnel, which signs nobody in. Use `tailscale serve`.")
	case !p.isOwnerNetwork(peer.Addr()):
		return fault.Forbidden(CodeNotLocal, "This request came from %s, outside the owner's networks. "+
			"To allow it, add its network to --owner-from.", peer.Addr().Unmap())
	case has("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip") && !p.TrustProxy:
		return fault.Forbidden(CodeNotLocal,
			"This request came through a proxy. If that proxy signs people in, start BellTeam with --trust-proxy.")
	case !p.isLocalHost(host):
		return fault.Forbidden(CodeNotLocal, "The host %.100q is not a local name. To allow it, add it to --allow-host.", host)
	}
	return nil
}

func (p Policy) isOwnerNetwork(address netip.Addr) bool {
	if len(p.OwnerFrom) == 0 {
		return lan.HasAddress(address)
	}
	address = address.Unmap().WithZone("")
	return slices.ContainsFunc(p.OwnerFrom, func(network netip.Prefix) bool { return network.Contains(address) })
}

func (p Policy) isLocalHost(host string) bool {
	address, _ := netip.ParseAddr(host)
	return lan.HasHost(host) || p.isOwnerNetwork(address) ||
		slices.ContainsFunc(p.AllowHosts, func(allowed string) bool { return host != "" && lan.HostName(allowed) == host })
}
