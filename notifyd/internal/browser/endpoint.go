package browser

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"syscall"

	"bellteam/internal/fault"
	"bellteam/internal/network/lan"
	"bellteam/notifyd/internal/outside"
)

const maxEndpoint = 2048

var errEndpoint = fault.Invalid("PUSH_ENDPOINT_INVALID",
	"A push endpoint must be an https URL on the internet, of at most 2,048 characters. It cannot point into a private network.")

// CheckEndpoint refuses an address with which a client could have the server call into its own
// network. Where a name leads is checked at each connection.
func CheckEndpoint(endpoint string) error {
	parsed, err := url.Parse(endpoint)
	if err != nil || len(endpoint) > maxEndpoint || parsed.Scheme != "https" || parsed.User != nil {
		return errEndpoint
	}
	host := lan.HostName(parsed.Host)
	if address, err := netip.ParseAddr(host); err == nil && !isPublic(address) || err != nil && (!isDomain(host) || lan.HasHost(host)) {
		return errEndpoint
	}
	return nil
}

// isDomain leaves out such spellings of an address as 127.1, which some resolvers accept.
var isDomain = regexp.MustCompile(`^([a-z0-9-]+\.)+[a-z][a-z0-9-]*$`).MatchString

func isPublic(address netip.Addr) bool {
	return address.Unmap().IsGlobalUnicast() && !lan.HasAddress(address)
}

// NewClient gives a client that connects to no private address, whatever a name resolves to. A proxy
// that the owner has named resolves the names itself.
func NewClient() *http.Client {
	guarded := outside.NewTransport()
	guarded.DialContext = (&net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if resolved, err := netip.ParseAddrPort(address); err != nil || !isPublic(resolved.Addr()) {
			return errEndpoint
		}
		return nil
	}}).DialContext
	return outside.NewClient(fork{guarded: guarded, proxied: outside.NewTransport()})
}

type fork struct{ guarded, proxied *http.Transport }

func (f fork) RoundTrip(request *http.Request) (*http.Response, error) {
	if proxy, _ := f.proxied.Proxy(request); proxy != nil {
		return f.proxied.RoundTrip(request)
	}
	return f.guarded.RoundTrip(request)
}
