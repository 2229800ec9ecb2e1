// Package access decides who may come in on the owner's listener.
package access

import (
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// CodeNotLocal is the fault of a request that would need a login.
const CodeNotLocal = "NOT_LOCAL"

// Policy says which requests are local, and so need no login. The zero value is the default.
type Policy struct {
	// OwnerFrom is where a local request may come from. Empty means the private networks.
	OwnerFrom []netip.Prefix
	// AllowHosts are names that count as local, besides those that always do.
	AllowHosts []string
	// TrustProxy declares that a proxy in front signs people in.
	TrustProxy bool
}

// Admit says how a request has to prove itself, and fails unless it is the owner's.
func (p Policy) Admit(r *http.Request) (pb.AuthMode, error) {
	notLocal := p.checkLocal(r)
	if notLocal == nil {
		return pb.AuthMode_AUTH_MODE_LOCAL, nil
	}
	// This is the one place where a request that is not local can be let in, by its Access token.
	return pb.AuthMode_AUTH_MODE_CLOUDFLARE, notLocal
}

func (p Policy) checkLocal(r *http.Request) error {
	has := func(header string) bool { return len(r.Header.Values(header)) > 0 }
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // An address that does not parse is in no network.
	host := hostName(r.Host)
	switch {
	case has("Cf-Ray") || has("Cf-Connecting-Ip"):
		return fault.Forbidden(CodeNotLocal, "This request came through Cloudflare, and Cloudflare Access is off. Open BellTeam from your own network.")
	case !p.isOwnerNetwork(peer.Addr()):
		return fault.Forbidden(CodeNotLocal, "This request came from %s, outside the owner's networks. To allow it, add its network to --owner-from.", peer.Addr().Unmap())
	case (has("Forwarded") || has("X-Forwarded-For")) && !p.TrustProxy:
		return fault.Forbidden(CodeNotLocal, "This request came through a proxy. If that proxy signs people in, start BellTeam with --trust-proxy.")
	case !p.isLocalHost(host):
		return fault.Forbidden(CodeNotLocal, "The host %.100q is not a local name. To allow it, add it to --allow-host.", host)
	}
	return nil
}

func (p Policy) isOwnerNetwork(address netip.Addr) bool {
	if len(p.OwnerFrom) == 0 {
		return isPrivate(address)
	}
	address = address.Unmap().WithZone("")
	return slices.ContainsFunc(p.OwnerFrom, func(network netip.Prefix) bool { return network.Contains(address) })
}

// Nobody on the internet can point these names at us, which is what DNS rebinding needs.
var localName = regexp.MustCompile(`^([a-z][a-z0-9-]*|.+\.local|.+\.localhost)$`)

func (p Policy) isLocalHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil && (isPrivate(address) || p.isOwnerNetwork(address)) {
		return true
	}
	return localName.MatchString(host) ||
		slices.ContainsFunc(p.AllowHosts, func(allowed string) bool { return host != "" && hostName(allowed) == host })
}

// sharedSpace is where Tailscale's addresses are.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

func isPrivate(address netip.Addr) bool {
	address = address.Unmap()
	return address.IsLoopback() || address.IsPrivate() || address.IsLinkLocalUnicast() || sharedSpace.Contains(address)
}

// hostName drops what does not tell one host from another: the port, brackets, case and a final dot.
func hostName(host string) string {
	name := (&url.URL{Host: strings.TrimSpace(host)}).Hostname()
	return strings.ToLower(strings.TrimSuffix(name, "."))
}
