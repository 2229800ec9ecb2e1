package access

import (
	"fmt"
	"testing"

	"bellteam/internal/test/expect"
)

func TestAContainersGatewaysAreReadFromItsRoutes(t *testing.T) {
	const routes4 = "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT\n" +
		"eth0\t00000000\t010012AC\t0003\t0\t0\t0\t00000000\t0\t0\t0\n" +
		"eth0\t000012AC\t00000000\t0001\t0\t0\t0\t0000FFFF\t0\t0\t0\n"
	const none = "00000000000000000000000000000000"
	const routes6 = none + " 00 " + none + " 00 fd000000000000000000000000000001 00000400 00000001 00000000 00000003 eth0\n" +
		"fe800000000000000000000000000000 40 " + none + " 00 " + none + " 00000100 00000001 00000000 00000001 eth0\n"
	expect.Equal(t, "the gateways", fmt.Sprint(gatewaysIn(routes4, routes6)), "[172.18.0.1 fd00::1]")
}
