package public

import (
	"net/http"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/network/lan"
)

// isOwnOrigin is true for this door's URL and for local names. It never goes by the request's Host, which
// is the attacker's own name when that has been pointed at this server.
func (a *api) isOwnOrigin(origin string) bool {
	page, ok := lan.ParseHTTP(origin)
	return ok && (strings.EqualFold(origin, originOf(a.URL)) || lan.HasHost(lan.HostName(page.Host)))
}

// originOf writes a site's URL as a browser does, without its scheme's own port.
func originOf(siteURL string) string {
	if strings.HasPrefix(siteURL, "https:") {
		return strings.TrimSuffix(siteURL, ":443")
	}
	return strings.TrimSuffix(siteURL, ":80")
}

// checkOrigin refuses a request to /mcp from another site's page, before its key is looked at.
func (a *api) checkOrigin(r *http.Request) error {
	if origin := r.Header.Get("Origin"); r.URL.Path == "/mcp" && origin != "" && !a.isOwnOrigin(origin) {
		return fault.Forbidden("CROSS_ORIGIN_REFUSED",
			"A page at %.100q cannot call these tools. Its origin must be the server's --guest-url, or a local name.", origin)
	}
	return nil
}
