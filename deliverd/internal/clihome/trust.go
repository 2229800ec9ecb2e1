package clihome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"bellteam/deliverd/internal/harness"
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
	codex, stop, err := h.startCodex(ctx, program)
	if err != nil {
		return err
	}
	defer stop()
	hook, err := h.findCodexHook(ctx, codex, command)
	if err != nil || hook.runs() {
		return err
	}
	set := func(key string, value any) object {
		return object{"keyPath": "hooks.state." + strconv.Quote(hook.Key) + "." + key, "value": value, "mergeStrategy": "replace"}
	}
	edits := []object{set("trusted_hash", hook.CurrentHash), set("enabled", true)}
	editing.Lock()
	err = codex.call(ctx, "config/batchWrite", object{"filePath": h.path(".codex/config.toml"), "edits": edits}, nil)
	editing.Unlock()
	if err != nil {
		return err
	}
	if hook, err = h.findCodexHook(ctx, codex, command); err == nil && !hook.runs() {
		err = fmt.Errorf("the hook `%s` is still %s in Codex", command, hook.TrustStatus)
	}
	return err
}

func (h Home) findCodexHook(ctx context.Context, codex appServer, command string) (codexHook, error) {
	var listed struct{ Data []struct{ Hooks []codexHook } }
	if err := codex.call(ctx, "hooks/list", object{"cwds": []string{h.path(".codex")}}, &listed); err != nil {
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

// An appServer takes one call at a time.
type appServer struct{ *harness.Conn }

func (a appServer) call(ctx context.Context, method string, params object, result any) error {
	return a.Call(ctx, method, object{"id": method, "method": method, "params": params}, result)
}

func (a appServer) handle(line []byte) {
	var reply struct {
		ID     string
		Result json.RawMessage
		Error  *struct{ Message string }
	}
	_ = harness.Decode(line, &reply) // What is no reply resolves nothing.
	if reply.Error != nil {
		a.Resolve(reply.ID, nil, harness.RefusalError(reply.Error.Message))
	}
	a.Resolve(reply.ID, reply.Result, nil)
}

func (h Home) startCodex(ctx context.Context, program string) (codex appServer, stop func(), err error) {
	cmd := h.Env.Command(ctx, program, "app-server", "--listen", "stdio://")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return codex, nil, err
	}
	stop = func() {
		_ = stdin.Close()
		_ = cmd.Wait() // It has answered, or the call has said why not.
	}
	codex = appServer{harness.NewConn(struct {
		io.Reader
		io.Writer
	}{stdout, stdin})}
	go codex.Read(codex.handle)
	greeting := object{"clientInfo": object{"name": "bellteam", "version": "1"}, "capabilities": object{"experimentalApi": true}}
	if err = codex.call(ctx, "initialize", greeting, nil); err == nil {
		err = codex.Write(object{"method": "initialized"})
	}
	if err != nil {
		stop()
	}
	return codex, stop, err
}
