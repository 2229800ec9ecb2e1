// Package clientaddr says where a request to the public door comes from, for the limits that go by address.
package clientaddr

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"bellteam/internal/network/httpio"
	"bellteam/internal/network/lan"
)

// Proxies are the networks of the proxies that the owner has declared. Only their X-Forwarded-For is believed.
type Proxies []netip.Prefix

type contextKey struct{}

// Of gives the client of a request that has passed Proxies.Name, as Network writes it.
func Of(r *http.Request) string {
	client, _ := r.Context().Value(contextKey{}).(netip.Addr)
	return Network(client)
}

// Network gives an IPv4 address itself, and of an IPv6 address its /64, since one subscriber has all of that.
func Network(address netip.Addr) string {
	if address.Is6() && !address.IsLoopback() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

// Name lets Of be used on the requests that it passes on.
func (p Proxies) Name(next httpio.Handler) httpio.Handler {
	var hint sync.Once
	return func(w http.ResponseWriter, r *http.Request) error {
		if peer := Parse(r.RemoteAddr); r.Header.Get("X-Forwarded-For") != "" && lan.HasAddress(peer) && !p.Has(peer) {
			hint.Do(func() {
				slog.Warn("a proxy that is not in --guest-proxy: all of its clients share the limits of one address", "proxy", peer)
			})
		}
		return next(w, r.WithContext(context.WithValue(r.Context(), contextKey{}, p.client(r))))
	}
}

// client reads X-Forwarded-For from its end, where each proxy adds its own peer. What stands before the first
// address that is no declared proxy's was written by the client.
func (p Proxies) client(r *http.Request) netip.Addr {
	client := Parse(r.RemoteAddr)
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for p.Has(client) {
		comma := strings.LastIndexByte(hops, ',')
		hop := Parse(hops[comma+1:])
		if !hop.IsValid() {
			break
		}
		client, hops = hop, hops[:max(comma, 0)]
	}
	return client
}

// Has reports whether an address is a declared proxy's.
func (p Proxies) Has(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) })
}

// Parse reads an address with or without a port. It gives the zero address for anything else.
func Parse(text string) netip.Addr {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
