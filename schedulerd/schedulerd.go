// Package schedulerd is the daemon that runs the schedules. So far it serves only its health.
package schedulerd

import (
	"context"

	"bellteam/internal/daemon"
	"bellteam/internal/layout"
)

// Config is what schedulerd needs to run.
type Config struct {
	Root layout.Root
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Schedulerd, config.Root, func(context.Context, *daemon.Process) error { return nil })
}
