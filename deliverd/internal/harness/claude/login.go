package claude

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/store/homes"
)

// CheckLogin counts any API key as a login, as the CLI does: only a turn would show that it is wrong.
func CheckLogin(_ context.Context, host *harness.Host) error {
	process, err := host.Spawn("auth", "status")
	if err != nil {
		return err
	}
	// Stray output, as from a version manager's shim, can come first.
	printed := bufio.NewReader(process)
	if _, err := printed.ReadBytes('{'); err == nil {
		_ = printed.UnreadByte() // A byte has just been read.
	}
	var status struct{ LoggedIn bool }
	if err := json.NewDecoder(printed).Decode(&status); err != nil {
		return fmt.Errorf("read `claude auth status`: %w", err)
	}
	// Ending it early could leave a lock on its settings behind.
	if process.Wait(); !status.LoggedIn {
		return host.LoggedOut("")
	}
	return nil
}

// Refresh asks for the plan's usage. That costs nothing and needs a valid token, so Claude Code 2.1.358 refreshes
// an expired one first. `claude auth status` does so only now and then.
func Refresh(ctx context.Context, host *harness.Host) error {
	// A key or a token in the environment would outrank the login, which Claude Code then leaves alone.
	host.Launch.Env = slices.DeleteFunc(slices.Clone(host.Launch.GetEnv()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}, name)
	})
	return homes.WithClaudeTokenExpired(harness.Getenv(host.Launch, "HOME"), func() error {
		s, err := openIdle(host)
		if err != nil {
			return err
		}
		return s.control(ctx, object{"subtype": "get_usage"}, nil)
	})
}

// ConnectTo gives the call that has Claude Code connect to one MCP server, and so refresh its login there.
func ConnectTo(server string) func(context.Context, *harness.Host) error {
	return func(_ context.Context, host *harness.Host) error {
		process, err := host.Spawn("mcp", "get", "--", server)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, process)
		process.Wait()
		return err
	}
}
