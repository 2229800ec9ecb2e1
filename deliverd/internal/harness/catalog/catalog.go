// Package catalog lists the kinds of CLI that the direct driver can run.
package catalog

import (
	"maps"
	"slices"
	"strings"

	"bellteam/deliverd/internal/driver"
	"bellteam/deliverd/internal/harness"
	"bellteam/deliverd/internal/harness/claude"
	"bellteam/deliverd/internal/harness/codex"
	"bellteam/internal/fault"
)

var harnesses = map[string]harness.Harness{
	"claude": {
		Title:        "Claude Code",
		Program:      "claude",
		Install:      "npm install -g @anthropic-ai/claude-code",
		Login:        "auth login",
		KeyVariable:  "ANTHROPIC_API_KEY",
		HomeVariable: "CLAUDE_CONFIG_DIR",
		Start:        claude.Start,
		CheckLogin:   claude.CheckLogin,
	},
	"codex": {
		Title:        "Codex",
		Program:      "codex",
		Install:      "npm install -g @openai/codex",
		Login:        "login --device-auth",
		LoginForgets: true,
		KeyLogin:     "login --with-api-key",
		HomeVariable: "CODEX_HOME",
		Start:        codex.Start,
		CheckLogin:   codex.CheckLogin,
	},
}

// Names lists the harnesses, sorted.
func Names() []string { return slices.Sorted(maps.Keys(harnesses)) }

// Find fails with HARNESS_UNSUPPORTED.
func Find(name string) (harness.Harness, error) {
	found, ok := harnesses[name]
	if !ok {
		return found, fault.Conflict(driver.CodeUnsupported,
			"The direct driver cannot run %q. Set the bot's harness to one of: %s.", name, strings.Join(Names(), ", "))
	}
	return found, nil
}
