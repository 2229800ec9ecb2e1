package peer

import "net/netip"

// MayBeBot cannot tell on macOS, where no bot is confined.
func MayBeBot(_, _ netip.AddrPort) bool { return false }
