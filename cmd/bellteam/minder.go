package main

import (
	"context"

	"bellteam/schedulerd"
)

// minderCommand is how schedulerd starts the process that holds a scheduled command.
type minderCommand struct{}

func (minderCommand) Run(ctx context.Context) error { return schedulerd.RunMinder(ctx) }
