package main

import (
	"fmt"
	"os"
	"time"

	"bellteam/internal/daemon/logs"
	"bellteam/internal/store/layout"
)

const followEvery = 100 * time.Millisecond

type logsCommand struct {
	Daemon string `arg:"" optional:"" help:"A daemon, supervisor or seats. Without it, all logs are merged by time."`
	Follow bool   `short:"f" help:"Keep printing new lines."`
	Lines  uint32 `short:"n" default:"100" help:"How many of the newest lines to print first."`
	JSON   bool   `help:"Print the JSON lines as they are stored, as is done unless the output is a terminal."`
}

func (c *logsCommand) Run(root layout.Root) error {
	names := logs.Names
	if c.Daemon != "" {
		if err := logs.CheckName(c.Daemon); err != nil {
			return err
		}
		names = []string{c.Daemon}
	}
	if _, err := os.Stat(root.Path("logs")); err != nil {
		return fmt.Errorf("%w: has BellTeam run on this data folder? --root names another", err)
	}
	reader := logs.NewReader(root, names...)
	defer reader.Close()
	readable := !c.JSON && isTerminal()
	for lines, err := reader.Last(int(c.Lines)); ; lines, err = reader.Next() {
		for _, line := range lines {
			if readable {
				line = printable(logs.Parse(line).String())
			}
			fmt.Println(line)
		}
		if err != nil || !c.Follow {
			return err
		}
		time.Sleep(followEvery)
	}
}
