package clientaddr_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"bellteam/gateway/internal/clientaddr"
)

func TestOnlyADeclaredProxySaysWhoTheClientIs(t *testing.T) {
	proxies := clientaddr.Proxies{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("10.1.0.0/16")}
	for name, c := range map[string]struct {
		peer      string
		forwarded []string
		want      string
	}{
		"no proxy":                 {"192.0.2.1:5", nil, "192.0.2.1"},
		"an undeclared one":        {"192.168.1.9:5", []string{"192.0.2.7"}, "192.168.1.9"},
		"a declared one":           {"127.0.0.1:5", []string{"192.0.2.7"}, "192.0.2.7"},
		"the client's own claim":   {"127.0.0.1:5", []string{"10.1.0.1, 198.51.100.1,192.0.2.7"}, "192.0.2.7"},
		"two proxies, two headers": {"[::ffff:127.0.0.1]:5", []string{"198.51.100.1, 192.0.2.7:443", "10.1.2.3"}, "192.0.2.7"},
		"only proxies":             {"127.0.0.1:5", []string{"10.1.2.3"}, "10.1.2.3"},
		"no address":               {"127.0.0.1:5", []string{"192.0.2.7, unknown"}, "127.0.0.1"},
		"IPv6 by its /64":          {"[2001:db8:1:2:3::4]:5", nil, "2001:db8:1:2::/64"},
		"IPv6 through a proxy":     {"127.0.0.1:5", []string{"[2001:DB8:1:2::9]:443"}, "2001:db8:1:2::/64"},
	} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		r.RemoteAddr, r.Header["X-Forwarded-For"] = c.peer, c.forwarded
		var got string
		proxies.Name(func(_ http.ResponseWriter, r *http.Request) error {
			got = clientaddr.Of(r)
			return nil
		}).ServeHTTP(httptest.NewRecorder(), r)
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
