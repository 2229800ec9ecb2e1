package main

import (
	"context"
	"fmt"
	"os"

	"bellteam/deliverd"
)

// hookCommand is what a CLI runs for one of BellTeam's hooks.
type hookCommand struct {
	Name string `arg:"" enum:"cursor-instructions,grok-rtk"`
}

func (c *hookCommand) Run(ctx context.Context) error {
	output, err := deliverd.RunHook(ctx, c.Name, os.Stdin)
	fmt.Print(output)
	return err
}
