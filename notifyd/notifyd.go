// Package notifyd is the daemon that sends push notifications. So far it serves only its health.
package notifyd

import (
	"context"

	"bellteam/internal/daemon"
	"bellteam/internal/layout"
)

// Config is what notifyd needs to run.
type Config struct {
	Root layout.Root
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Notifyd, config.Root, func(context.Context, *daemon.Process) error { return nil })
}
