package browser

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"bellteam/internal/network/internet"
)

func TestAnEndpointMustBeHTTPSAndOnTheInternet(t *testing.T) {
	for _, endpoint := range []string{"https://push.example/a?b=c", "https://Push.Example.:8443/a", "https://203.0.113.5/a", "https://[2001:db8::1]/a"} {
		if err := CheckEndpoint(endpoint); err != nil {
			t.Errorf("%s was refused: %v", endpoint, err)
		}
	}
	for _, endpoint := range []string{
		"", "push.example/a", "http://push.example/a", "https:///a", "https://me@push.example/a", "https://push.example/" + strings.Repeat("a", internet.MaxURL),
		"https://127.0.0.1/a", "https://10.0.0.1/a", "https://172.16.0.1/a", "https://192.168.0.1/a", "https://169.254.0.1/a", "https://100.64.0.1/a",
		"https://0.0.0.0/a", "https://224.0.0.1/a", "https://[::1]/a", "https://[::]/a", "https://[fd00::1]/a", "https://[::ffff:10.0.0.1]/a",
		"https://127.1/a", "https://2130706433/a", "https://0x7f.1/a", "https://LOCALHOST./a", "https://nas/a", "https://nas.local/a",
	} {
		if CheckEndpoint(endpoint) == nil {
			t.Errorf("%.60s was accepted", endpoint)
		}
	}
}

func TestTheClientOpensNoConnectionToAPrivateAddress(t *testing.T) {
	var connections atomic.Int32
	own := httptest.NewUnstartedServer(http.NotFoundHandler())
	own.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	own.StartTLS()
	defer own.Close()

	if _, err := NewClient().Get(own.URL); !errors.Is(err, internet.ErrPrivate) || connections.Load() != 0 {
		t.Errorf("the request gave %v, and %d connections", err, connections.Load())
	}
}
