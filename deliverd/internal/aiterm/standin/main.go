// Command standin plays Aiterm, its waiter and Throughline in tests, by the name under which it is run.
//
// It has their tools, results, error strings and known defects. A seat is a pane process in place of a
// tmux session: it outlives Aiterm, and holds the real CLI, which it gives no instructions and no MCP
// servers, so those have to come from the CLI's home.
//
// Every call is appended to $TMPDIR/aiterm-calls.jsonl. A file in $TMPDIR/aiterm-troubles brings about
// the trouble that it is named for; see troubles.go.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

type object = map[string]any

func main() {
	var err error
	switch name, args := filepath.Base(os.Args[0]), os.Args[1:]; {
	case name == "throughline":
		err = throughline(args)
	case name == "aiterm-wait":
		os.Exit(wait(args))
	case len(args) == 0:
		err = serve()
	case args[0] == "wait":
		os.Exit(wait(args[1:]))
	default:
		err = runPane()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
