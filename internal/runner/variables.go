package runner

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bellteam/internal/content/text"
)

// maxComplaint is how much of a program's standard error explains its failure.
const maxComplaint = 500

// Variables are an environment, as NAME=value. Of two with one name, the later counts.
type Variables []string

// Get gives a variable's value, or "".
func (v Variables) Get(name string) string {
	for _, entry := range slices.Backward(v) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// With gives a copy with more entries.
func (v Variables) With(entries ...string) Variables { return slices.Concat(v, entries) }

// Find gives the path of a program on this PATH, or "". A relative folder there does not count, as a
// bot could fill it.
func (v Variables) Find(program string) string {
	for _, dir := range filepath.SplitList(v.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// Command prepares the program at a path to run in this environment. A bot's code goes through Bot.Command.
func (v Variables) Command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	// A child of the program may keep its output open.
	cmd.Env, cmd.WaitDelay = v, time.Second
	return cmd
}

// Output runs a command and gives what it printed, also after a failure. The error has its complaint.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Args[0]), err, text.Cut(strings.TrimSpace(complaint.String()), maxComplaint))
	}
	return output, err
}
