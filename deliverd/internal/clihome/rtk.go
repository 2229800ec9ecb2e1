package clihome

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"strings"
	"time"
)

const (
	rtkForCodex = "rtk hook codex"
	// rewriteLimit is within the time that Grok gives the hook.
	rewriteLimit = 4 * time.Second
	// rewrittenToAsk is RTK's exit status for a rewrite that it would have the user confirm.
	rewrittenToAsk = 3
)

// setUpRTK has RTK write only Claude Code's hook. For the others it would also write into AGENTS.md.
func (h Home) setUpRTK(ctx context.Context, program string) error {
	adapter, err := ownHook("grok-rtk")
	if err != nil {
		return err
	}
	return errors.Join(
		h.run(ctx, program, "init", "-g", "--hook-only", "--auto-patch", "--no-trust-filters"),
		h.editJSON(".codex/hooks.json", func(f *jsonFile) error {
			return f.setHook("PreToolUse", rtkForCodex, object{"matcher": "Bash", "hooks": []object{{"type": "command", "command": rtkForCodex}}})
		}),
		h.trustCodexHook(ctx, rtkForCodex),
		h.setCursorHook("preToolUse", "rtk hook cursor", object{"command": "rtk hook cursor", "matcher": "Shell"}),
		h.editJSON(".grok/hooks/rtk.json", func(f *jsonFile) error {
			handler := object{"type": "command", "command": adapter, "timeout": 5, "env": object{"RTK_BIN": program}}
			return f.setHook("PreToolUse", "RTK_BIN", object{"matcher": "^run_terminal_command$", "hooks": []object{handler}})
		}),
	)
}

// RewriteForGrok is the output of Grok's PreToolUse hook, for which RTK has none of its own. It is
// empty where the command is to run as it is.
func (h Home) RewriteForGrok(ctx context.Context, request io.Reader) (string, error) {
	var call struct {
		ToolInput object
		Cwd       string
	}
	if err := json.NewDecoder(request).Decode(&call); err != nil {
		return "", err
	}
	command, _ := call.ToolInput["command"].(string)
	if command == "" {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, rewriteLimit)
	defer cancel()
	rtk := h.Env.Command(ctx, cmp.Or(h.Env.Get("RTK_BIN"), h.Env.Find("rtk")), "rewrite", command)
	rtk.Dir = call.Cwd
	printed, err := rtk.Output()
	exit, _ := errors.AsType[*exec.ExitError](err)
	rewritten := strings.TrimSpace(string(printed))
	if rewritten == "" || err != nil && (exit == nil || exit.ExitCode() != rewrittenToAsk) {
		return "", nil
	}
	call.ToolInput["command"] = rewritten
	return canonical(object{"hookSpecificOutput": object{"hookEventName": "PreToolUse", "updatedInput": call.ToolInput}}), nil
}
