package clihome

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/runner"
)

// CodeCompanionFailed is the fault for a companion program whose hooks could not be set up.
const CodeCompanionFailed = "COMPANION_FAILED"

const setUpLimit = time.Minute

// companions are set up in this order, so that their hooks have the positions that Codex has trusted.
var companions = []struct {
	name, program string
	setUp         func(h Home, ctx context.Context, program string) error
}{
	{"Throughline", "throughline", Home.setUpThroughline},
	{"RTK", "rtk", Home.setUpRTK},
	{"Aiterm", "aiterm-setup", Home.setUpParentHooks},
}

// hookFiles are edited by the companions themselves, which might replace one that they cannot read.
var hookFiles = []string{".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json"}

// SetUpCompanions adds the hooks of each companion that is installed. It reports on every one, with nil
// where there is no trouble.
func (h Home) SetUpCompanions(ctx context.Context, report func(name string, trouble error)) {
	var unreadable error
	for _, name := range hookFiles {
		unreadable = cmp.Or(unreadable, h.editJSON(name, func(*jsonFile) error { return nil }))
	}
	report("hooks", unreadable)
	if unreadable != nil {
		return
	}
	for _, companion := range companions {
		var trouble error
		if program := h.Env.Find(companion.program); program != "" {
			settingUp, cancel := context.WithTimeout(ctx, setUpLimit)
			if err := companion.setUp(h, settingUp, program); err != nil {
				trouble = fault.Upstream(CodeCompanionFailed, "%s's hooks could not be set up (%v). The bots work without them. "+
					"When that is mended, run `bellteam restart deliverd`.", companion.name, err)
			}
			cancel()
		}
		report(companion.program, trouble)
	}
}

func (h Home) run(ctx context.Context, program string, args ...string) error {
	_, err := runner.Output(h.Env.With("RTK_TELEMETRY_DISABLED=1").Command(ctx, program, args...))
	return err
}

func (h Home) setUpThroughline(ctx context.Context, program string) error {
	return h.run(ctx, program, "install")
}

// codexParentHooks calls the part of aiterm-setup for Codex. Its own flag for that would also rewrite
// the MCP servers.
const codexParentHooks = `const [, script, home, binary] = process.argv;
const { ensureCodexParentSteer } = await import((await import("node:url")).pathToFileURL(script));
console.log(JSON.stringify(await ensureCodexParentSteer(home, { binary })));`

// setUpParentHooks lets a bot get the answers of the agents that it runs through Aiterm.
func (h Home) setUpParentHooks(ctx context.Context, program string) error {
	err := h.run(ctx, program, "--hooks-only")
	node, dist := h.aitermPackage()
	codex := h.Env.Find("codex")
	if dist == "" || codex == "" {
		return err
	}
	printed, codexErr := runner.Output(h.Env.Command(ctx, node,
		"--input-type=module", "--eval", codexParentHooks, filepath.Join(dist, "setup-integrations.js"), h.path(""), codex))
	var result struct{ Status string }
	// With restart_required, the seats that are running go without until their next launch.
	if codexErr == nil && (json.Unmarshal(printed, &result) != nil || result.Status != "ready" && result.Status != "restart_required") {
		codexErr = fmt.Errorf("for Codex it answered %s", strings.TrimSpace(string(printed)))
	}
	return errors.Join(err, codexErr)
}
