// Package gateway is the daemon that serves the HTTP API, the event streams and the web app.
package gateway

import (
	"context"
	"net/netip"

	"bellteam/internal/daemon"
	"bellteam/internal/layout"
)

// Config is what gateway needs to run.
type Config struct {
	Root layout.Root
	// AllowHosts are names that count as local, besides those that always do.
	AllowHosts []string
	// OwnerFrom is where the owner may come from with no login. Empty means the private networks.
	OwnerFrom []netip.Prefix
	// TrustProxy declares that a proxy in front signs people in.
	TrustProxy bool
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Gateway, config.Root, func(context.Context, *daemon.Process) error { return nil })
}
