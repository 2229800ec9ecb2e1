// Package throughline reads what Throughline has recorded of the turns in a bot's folder.
package throughline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"bellteam/internal/runner"
	"bellteam/internal/runner/proctree"
)

// readLimit bounds a command that does not wait.
const readLimit = 20 * time.Second

// ErrNotReady says that the record cannot be read just now.
var ErrNotReady = errors.New("the record is not ready")

// Project is one folder's record.
type Project struct {
	program string
	bot     runner.Bot
}

// Open gives the record of a bot's working folder, or nil where Throughline is not on the server's PATH.
// The record is in the bot's HOME, where the bot can change it, so Throughline runs as the bot.
func Open(server runner.Variables, bot runner.Bot) *Project {
	program := server.Find("throughline")
	if program == "" {
		return nil
	}
	return &Project{program: program, bot: bot}
}

// Turn is a finished turn.
type Turn struct {
	ID          string `json:"source_sha256"`
	Prompt      string `json:"user"`
	Answer      string `json:"assistant"`
	Start       string `json:"turn_start"`
	CompletedAt int64  `json:"completed_at"` // in Unix milliseconds
}

// SelfStarted reports whether the CLI began the turn unasked.
func (t Turn) SelfStarted() bool { return t.Start == "self" }

// Handoff gives the short-term memory of the latest conversations, which is empty where there are none.
func (p *Project) Handoff(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	var handoff struct{ Context string }
	err := p.run(ctx, &handoff, "handoff-context", "--disclosure", "silent", "--sessions", "recent")
	return handoff.Context, err
}

// Read gives the turns after a cursor, oldest first, and the next cursor. Without a cursor, or with one
// that Throughline has lost, it gives the newest turns, some of which the caller may have seen.
func (p *Project) Read(ctx context.Context, after string) (turns []Turn, next string, err error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	first := []string{"--wire", "v2"} // The default wire cuts answers short.
	if after != "" {
		first = append(first, "--after-cursor", after)
	}
	for args := first; ; {
		var read struct {
			Status, ThroughCursor string
			Turns                 []Turn
			Page                  struct{ NextToken string }
		}
		if err := p.run(ctx, &read, "observer-read", args...); err != nil {
			return nil, "", err
		}
		switch turns = append(turns, read.Turns...); {
		case read.Status == "resync_required" && after != "":
			return p.Read(ctx, "")
		case read.ThroughCursor == "":
			return nil, "", fmt.Errorf("%w: %s", ErrNotReady, read.Status)
		case read.Page.NextToken == "" || after == "":
			return turns, read.ThroughCursor, nil
		}
		args = slices.Concat(first, []string{"--through-cursor", read.ThroughCursor, "--page-token", read.Page.NextToken})
	}
}

// Wait returns when there is reason to Read after the cursor.
func (p *Project) Wait(ctx context.Context, after string) error {
	for {
		var waited struct{ Status string }
		if err := p.run(ctx, &waited, "observer-wait", "--after-cursor", after); err != nil || waited.Status != "timeout" {
			return err
		}
	}
}

func (p *Project) run(ctx context.Context, result any, command string, args ...string) error {
	// handoff-context insists on this order.
	cmd := p.bot.Command(ctx, p.program, append([]string{command, "--project", p.bot.Dir, "--json"}, args...)...)
	cmd.SysProcAttr = proctree.EndWithParent()
	output, err := runner.Output(cmd)
	if err != nil {
		return err
	}
	var answer struct{ Schema string }
	if json.Unmarshal(output, &answer) != nil || !strings.HasPrefix(answer.Schema, "throughline.") {
		return fmt.Errorf("`throughline %s` printed no result", command)
	}
	return json.Unmarshal(output, result)
}
