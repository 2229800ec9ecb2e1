// Package deliverd is the daemon that keeps the bots, the owner and their conversations, and takes
// each message to its bot's CLI.
package deliverd

import (
	"context"

	"bellteam/internal/daemon"
	"bellteam/internal/layout"
)

// Config is what deliverd needs to run.
type Config struct {
	Root layout.Root
	// Home is the CLIs' HOME.
	Home string
	// Driver is auto, direct or aiterm.
	Driver string
	// Permissions is ask or auto: what a new bot gets unless the owner chooses.
	Permissions string
	// MCPAddress is the host and port on which mcpd listens.
	MCPAddress string
}

// Run serves until the process is told to stop.
func Run(ctx context.Context, config Config) error {
	return daemon.Run(ctx, daemon.Deliverd, config.Root, func(context.Context, *daemon.Process) error { return nil })
}
