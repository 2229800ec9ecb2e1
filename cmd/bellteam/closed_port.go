package main

import (
	"net"
	"net/netip"
	"slices"
)

// portsClosedToBots gives the owner's port where a bot could come in there by way of a trusted neighbour, such as a
// container's NAT. own are this machine's addresses. gateway itself knows a bot that connects directly.
func portsClosedToBots(ownerAddress string, trusted []network, own []net.Addr) []int32 {
	owner, _ := netip.ParseAddrPort(ownerAddress)
	// A port is closed on every host, and bots need the web.
	if owner.Port() == 80 || owner.Port() == 443 {
		return nil
	}
	for _, address := range own {
		link, _ := netip.ParsePrefix(address.String())
		overlaps := func(from network) bool { return link.Overlaps(netip.Prefix(from)) }
		if !link.Addr().IsLoopback() && slices.ContainsFunc(trusted, overlaps) {
			return []int32{int32(owner.Port())}
		}
	}
	return nil
}
