package aiterm

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"bellteam/internal/fault"
)

const (
	// CodeUnusable says that Aiterm is absent, would not start, or is not one that we can drive.
	CodeUnusable = "AITERM_UNUSABLE"
	// Version is the one that the driver is written for. Earlier ones misread the screens of our CLIs.
	Version = "0.70.120"
	// Install is the command that installs that version.
	Install = "npm install -g aiterm-mcp@" + Version
)

// called lists the tools that we call, with every argument that we pass. Aiterm drops an unknown
// argument without a word, so nothing short of its schemas shows that one is understood.
var called = map[string][]string{
	"agent_auth":      {"harness", "action", "session_id", "relogin"},
	"agent_configure": {"session_id", "model", "reasoning_effort"},
	"agent_launch":    {"harness", "session_name", "cwd", "model", "reasoning_effort", "trust_project", "env_vars"},
	"agent_models":    {"harness", "cwd"},
	"pty_close":       {"session_id"},
	"pty_key":         {"session_id", "key"},
	"pty_observe":     {"session_id", "cursor"},
	"pty_read":        {"session_id", "agent_transcript", "screen", "raw", "timeout", "lines"},
	"pty_send":        {"session_id", "text", "require_agent", "image", "enter", "raw"},
}

// Check starts Aiterm and gives its version, or the fault CodeUnusable.
func (d *Driver) Check(ctx context.Context) (string, error) {
	aiterm := d.alone(d.Env)
	defer aiterm.close()
	return aiterm.check(ctx)
}

func (c *client) check(ctx context.Context) (string, error) {
	found, err := c.examine(ctx)
	if err != nil {
		return found, fault.Upstream(CodeUnusable, "Aiterm cannot be used: %v.", err)
	}
	return found, nil
}

func (c *client) examine(ctx context.Context) (string, error) {
	if c.program == "" {
		return "", fmt.Errorf("there is no %s on BellTeam's PATH", programName)
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	session, _, err := c.connect(ctx)
	if err != nil {
		return "", err
	}
	server := session.InitializeResult().ServerInfo
	if server == nil || server.Name != "aiterm" {
		return "", fmt.Errorf("%s is some other program", c.program)
	}
	found := server.Version
	if semver.Compare("v"+found, "v"+Version) < 0 {
		return found, fmt.Errorf("its version is %s, and %s is the oldest that works", found, Version)
	}

	lacking := maps.Clone(called)
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return found, err
		}
		passed, ours := called[tool.Name]
		if !ours {
			continue
		}
		if err := fits(tool.InputSchema, passed); err != nil {
			return found, fmt.Errorf("in version %s, %s %w", found, tool.Name, err)
		}
		delete(lacking, tool.Name)
	}
	if len(lacking) > 0 {
		return found, fmt.Errorf("version %s has no %s", found, strings.Join(slices.Sorted(maps.Keys(lacking)), ", "))
	}
	return found, nil
}

func fits(inputSchema any, passed []string) error {
	var schema struct {
		Properties object
		Required   []string
	}
	if err := convert(inputSchema, &schema); err != nil {
		return err
	}
	for _, name := range passed {
		if _, known := schema.Properties[name]; !known {
			return fmt.Errorf("has no argument %s", name)
		}
	}
	for _, name := range schema.Required {
		if !slices.Contains(passed, name) {
			return fmt.Errorf("needs the new argument %s", name)
		}
	}
	return nil
}
