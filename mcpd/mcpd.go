// Package mcpd is the daemon that serves the bots their MCP tools.
package mcpd

import (
	"context"

	"bellteam/internal/daemon"
	"bellteam/internal/layout"
)

// Config is what mcpd needs to run.
type Config struct {
	Root layout.Root
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Mcpd, config.Root, func(context.Context, *daemon.Process) error { return nil })
}
