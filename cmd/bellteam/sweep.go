package main

import "bellteam/internal/runner/proctree"

// sweepCommand ends what the bots' scripts have left running, once the supervisor is gone.
type sweepCommand struct {
	Mark string `arg:""`
}

func (c *sweepCommand) Run() error {
	proctree.EndMarked(c.Mark)
	return nil
}
