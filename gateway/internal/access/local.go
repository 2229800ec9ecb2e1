package access

import (
	"net/http"
	"net/netip"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/network/lan"
)

// Peer is the address that a request's connection comes from. One that does not parse is in no network.
func Peer(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	return peer.Addr().Unmap().WithZone("")
}

func hasHeader(r *http.Request, headers ...string) bool {
	return slices.ContainsFunc(headers, func(header string) bool { return len(r.Header.Values(header)) > 0 })
}

func isThroughCloudflare(r *http.Request) bool {
	return hasHeader(r, "Cf-Ray", "Cf-Connecting-Ip", "Cf-Warp-Tag-Id", TokenHeader)
}

func isProxied(r *http.Request) bool {
	return hasHeader(r, "Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip")
}

// IsLocal is false for a request that may have crossed the internet, whatever has let it in.
func (p Policy) IsLocal(r *http.Request) bool { return p.checkLocal(r) == nil }

// checkLocal lets a header make a request foreign, but never local: a tunnel connects from a private
// address, and can be told to send any Host.
func (p Policy) checkLocal(r *http.Request) error {
	peer, host := Peer(r), lan.HostName(r.Host)
	switch {
	case isThroughCloudflare(r):
		return fault.Forbidden(CodeNotLocal, "This request came through Cloudflare, and Cloudflare Access is off. "+
			"Switch it on from your own network, under Settings, Optional features.")
	case hasHeader(r, "Tailscale-Funnel-Request"):
		return fault.Forbidden(CodeNotLocal,
			"This request came through Tailscale Funnel, which signs nobody in. Use `tailscale serve`.")
	case !lan.HasAddress(peer) && !p.isListed(peer):
		return fault.Forbidden(CodeNotLocal, "This request came from %s, outside the private networks. "+
			"Send a token from `bellteam token create`, or add its network to --owner-from.", peer)
	case isProxied(r) && !p.TrustProxy && !p.isAllowedHost(host):
		return fault.Forbidden(CodeNotLocal, "This request came through a proxy. To pair devices through it, add its name "+
			"to --allow-host. If it signs people in, start BellTeam with --trust-proxy too.")
	case !p.isLocalHost(host):
		return fault.Forbidden(CodeNotLocal, "The host %.100q is not a local name. To allow it, add it to --allow-host.", host)
	}
	return nil
}

// isListed reports whether --owner-from has an address.
func (p Policy) isListed(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return slices.ContainsFunc(p.OwnerFrom, func(network netip.Prefix) bool { return network.Contains(address) })
}

// mayBeProxy keeps the other devices of the network from passing for the proxy, which takes only a header.
// In a container, a proxy on the host has a rewritten address.
func (p Policy) mayBeProxy(peer netip.Addr) bool {
	if len(p.OwnerFrom) > 0 {
		return p.isListed(peer)
	}
	return IsThisMachine(peer) || inContainer() && IsRewritten(peer)
}

func (p Policy) isLocalHost(host string) bool {
	address, _ := netip.ParseAddr(host)
	return lan.HasHost(host) || p.isListed(address) || p.isAllowedHost(host)
}

func (p Policy) isAllowedHost(host string) bool {
	return slices.ContainsFunc(p.AllowHosts, func(allowed string) bool { return host != "" && lan.HostName(allowed) == host })
}
