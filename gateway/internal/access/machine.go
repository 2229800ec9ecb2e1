package access

import (
	"encoding/binary"
	"encoding/hex"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// dockerDesktop is the network of the virtual machine from which Docker Desktop relays published ports.
var dockerDesktop = netip.MustParsePrefix("192.168.65.0/24")

var inContainer = sync.OnceValue(func() bool {
	return slices.ContainsFunc([]string{"/.dockerenv", "/run/.containerenv"}, func(marker string) bool {
		_, err := os.Stat(marker)
		return err == nil
	})
})

// IsThisMachine reports whether an address is one of the server's own.
func IsThisMachine(address netip.Addr) bool {
	if address.IsLoopback() {
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(one net.Addr) bool {
		prefix, err := netip.ParsePrefix(one.String())
		return err == nil && prefix.Addr() == address
	})
}

// IsRewritten reports whether a peer's address is that of a NAT, behind which anyone may be. Docker and
// routers relay from the gateway's address, and a rootless podman from the container's own.
func IsRewritten(peer netip.Addr) bool {
	if peer.IsLoopback() {
		return false
	}
	// Only Linux has these files.
	routes4, _ := os.ReadFile("/proc/net/route")
	routes6, _ := os.ReadFile("/proc/net/ipv6_route")
	if slices.Contains(gatewaysIn(string(routes4), string(routes6)), peer) {
		return true
	}
	return inContainer() && (IsThisMachine(peer) || dockerDesktop.Contains(peer))
}

// gatewaysIn gives the next hops in Linux's two routing tables.
func gatewaysIn(routes4, routes6 string) (gateways []netip.Addr) {
	for line := range strings.Lines(routes4) {
		if fields := strings.Fields(line); len(fields) > 2 {
			if number, err := strconv.ParseUint(fields[2], 16, 32); err == nil && number != 0 {
				gateways = append(gateways, netip.AddrFrom4([4]byte(binary.NativeEndian.AppendUint32(nil, uint32(number)))))
			}
		}
	}
	for line := range strings.Lines(routes6) {
		if fields := strings.Fields(line); len(fields) > 4 {
			bytes, _ := hex.DecodeString(fields[4])
			if gateway, ok := netip.AddrFromSlice(bytes); ok && !gateway.IsUnspecified() {
				gateways = append(gateways, gateway)
			}
		}
	}
	return gateways
}
