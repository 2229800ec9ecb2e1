package clihome

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"bellteam/deliverd/internal/harness/codex"
)

type codexHook struct {
	Key, Command, SourcePath, CurrentHash, TrustStatus string
	Enabled                                            bool
}

func (c codexHook) runs() bool { return c.Enabled && c.TrustStatus == "trusted" }

// trustCodexHook has Codex itself record its trust in one hook, since only Codex knows the hash.
func (h Home) trustCodexHook(ctx context.Context, command string) error {
	program := h.Env.Find("codex")
	if program == "" {
		return nil
	}
	cmd := h.Env.Command(ctx, program, "app-server", "--listen", "stdio://")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	defer func() {
		_ = stdin.Close()
		_ = cmd.Wait() // It has answered, or the call has said why not.
	}()
	call, err := codex.Dial(ctx, struct {
		io.Reader
		io.Writer
	}{stdout, stdin})
	if err != nil {
		return err
	}
	hook, err := h.findCodexHook(ctx, call, command)
	if err != nil || hook.runs() {
		return err
	}
	set := func(key string, value any) object {
		return object{"keyPath": "hooks.state." + strconv.Quote(hook.Key) + "." + key, "value": value, "mergeStrategy": "replace"}
	}
	edits := []object{set("trusted_hash", hook.CurrentHash), set("enabled", true)}
	editing.Lock()
	err = call(ctx, "config/batchWrite", object{"filePath": h.path(".codex/config.toml"), "edits": edits}, nil)
	editing.Unlock()
	if err != nil {
		return err
	}
	if hook, err = h.findCodexHook(ctx, call, command); err == nil && !hook.runs() {
		err = fmt.Errorf("the hook `%s` is still %s in Codex", command, hook.TrustStatus)
	}
	return err
}

func (h Home) findCodexHook(ctx context.Context, call codex.Caller, command string) (codexHook, error) {
	var listed struct{ Data []struct{ Hooks []codexHook } }
	if err := call(ctx, "hooks/list", object{"cwds": []string{h.path(".codex")}}, &listed); err != nil {
		return codexHook{}, err
	}
	ours, _ := filepath.EvalSymlinks(h.path(".codex/hooks.json"))
	for _, folder := range listed.Data {
		for _, hook := range folder.Hooks {
			if source, _ := filepath.EvalSymlinks(hook.SourcePath); hook.Command == command && source == ours {
				return hook, nil
			}
		}
	}
	return codexHook{}, fmt.Errorf("the hook `%s` is not in Codex's list", command)
}
