package main

import (
	"fmt"
	"net"
	"testing"

	"bellteam/internal/test/expect"
)

func TestTheOwnersPortIsClosedToBotsOnlyWhereANeighbourIsTrusted(t *testing.T) {
	own := []net.Addr{
		&net.IPNet{IP: net.IPv4(127, 0, 0, 1), Mask: net.CIDRMask(8, 32)},
		&net.IPNet{IP: net.IPv4(172, 18, 0, 2), Mask: net.CIDRMask(16, 32)},
	}
	for _, c := range []struct{ listen, trusted, want string }{
		{"[::]:4180", "172.18.0.1", "[4180]"},
		{"[::]:4180", "172.16.0.0/12", "[4180]"},
		{"[::]:4180", "192.168.1.0/24", "[]"},
		{"127.0.0.1:4180", "127.0.0.1", "[]"},
		{"[::]:80", "172.18.0.1", "[]"},
	} {
		var trusted network
		expect.NoError(t, trusted.UnmarshalText([]byte(c.trusted)))
		expect.Equal(t, c.listen+" from "+c.trusted, fmt.Sprint(portsClosedToBots(c.listen, []network{trusted}, own)), c.want)
	}
}
