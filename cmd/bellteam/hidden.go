package main

import (
	"context"
	"fmt"
	"os"

	"bellteam/deliverd"
	"bellteam/internal/runner/proctree"
	"bellteam/internal/store/layout"
	"bellteam/schedulerd"
)

// seatCommand is how deliverd starts the process that holds a bot's CLI.
type seatCommand struct{}

func (seatCommand) Run(ctx context.Context, root layout.Root) error {
	surviveClosedOutput()
	return deliverd.RunSeat(ctx, root)
}

// hookCommand is what a CLI runs for one of BellTeam's hooks.
type hookCommand struct {
	Name string `arg:"" enum:"cursor-instructions,grok-rtk"`
}

func (c *hookCommand) Run(ctx context.Context) error {
	output, err := deliverd.RunHook(ctx, c.Name, os.Stdin)
	fmt.Print(output)
	return err
}

// minderCommand is how schedulerd starts the process that holds a scheduled command.
type minderCommand struct{}

func (minderCommand) Run(ctx context.Context) error { return schedulerd.RunMinder(ctx) }

// sweepCommand ends what the bots' scripts have left running, once the supervisor is gone.
type sweepCommand struct {
	Mark string `arg:""`
}

func (c *sweepCommand) Run() error {
	proctree.EndMarked(c.Mark)
	return nil
}
