package main

import (
	"context"

	"bellteam/deliverd"
	"bellteam/internal/store/layout"
)

// seatCommand is how deliverd starts the process that holds a bot's CLI.
type seatCommand struct{}

func (seatCommand) Run(ctx context.Context, root layout.Root) error {
	surviveClosedOutput()
	return deliverd.RunSeat(ctx, root)
}
