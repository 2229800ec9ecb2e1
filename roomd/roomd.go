// Package roomd is the daemon that keeps the rooms. So far it serves only its health.
package roomd

import (
	"context"

	"bellteam/internal/daemon"
	"bellteam/internal/layout"
)

// Config is what roomd needs to run.
type Config struct {
	Root layout.Root
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Roomd, config.Root, func(context.Context, *daemon.Process) error { return nil })
}
