package browser

import (
	"net/http"

	"bellteam/internal/fault"
	"bellteam/internal/network/internet"
	"bellteam/notifyd/internal/outside"
)

var errEndpoint = fault.Invalid("PUSH_ENDPOINT_INVALID",
	"A push endpoint must be an https URL on the internet, of at most 2,048 characters. It cannot point into a private network.")

// CheckEndpoint refuses an address with which a client could have the server call into its own
// network. Where a name leads is checked at each connection.
func CheckEndpoint(endpoint string) error {
	if !internet.HasURL(endpoint) {
		return errEndpoint
	}
	return nil
}

// NewClient gives a client that connects to no private address.
func NewClient() *http.Client {
	return outside.NewClient(internet.Guard(outside.NewTransport()))
}
