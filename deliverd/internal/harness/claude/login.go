package claude

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"

	"bellteam/deliverd/internal/harness"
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
