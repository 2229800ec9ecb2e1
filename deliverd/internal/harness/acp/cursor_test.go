package acp_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"bellteam/deliverd/internal/harness"
	"bellteam/deliverd/internal/harness/acp"
	"bellteam/internal/store/userfile"
	"bellteam/internal/test/expect"
	pb "bellteam/proto/bellteam/v1"
)

func TestCursorFindsOurServersApprovedInItsProjectBesideTheBotsOwn(t *testing.T) {
	home := t.TempDir()
	launch := &pb.Launch{SeatId: "bot-1", Env: []string{"HOME=" + home}, McpServers: []*pb.McpServer{{Name: "bellteam", Url: "http://tools/mcp"}}}
	host, _ := new(standIn).host(t, launch)
	start := func() error {
		_, _, err := acp.Cursor.Runs(harness.Harness{}).Start(t.Context(), host)
		return err
	}
	expect.NoError(t, start())
	// An ask bot's next launch does not take our own file for the bot's.
	expect.NoError(t, start())

	path := filepath.Join(launch.GetDir(), ".cursor", "mcp.json")
	own := `{"mcpServers":{"own":{"command":"x"}, "bellteam-owner":{"headers":{"X-Bellteam-Seat":"bot-1"}}}}`
	expect.NoError(t, os.WriteFile(path, []byte(own), 0o600))
	if start() == nil {
		t.Error("an ask bot started with a server of its own")
	}
	launch.Permissions = pb.Permissions_PERMISSIONS_AUTO
	launch.Env = append(launch.Env, harness.TokenVariable+"=new")
	expect.NoError(t, start())

	var config map[string]any
	expect.NoError(t, userfile.ReadJSON(path, &config))
	expect.Equal(t, "the servers", fmt.Sprint(config["mcpServers"]),
		"map[bellteam:map[headers:map[X-Bellteam-Seat:bot-1 X-Bellteam-Seat-Token:new] url:http://tools/mcp] own:map[command:x]]")
	project, err := filepath.EvalSymlinks(launch.GetDir())
	expect.NoError(t, err)
	sum := sha256.Sum256([]byte(`{"path":"` + project + `","server":{"url":"http://tools/mcp","headers":{"X-Bellteam-Seat":"bot-1","X-Bellteam-Seat-Token":"new"}}}`))
	lists, _ := filepath.Glob(filepath.Join(home, ".cursor", "projects", "*", "mcp-approvals.json"))
	expect.Equal(t, "lists of approvals", len(lists), 1)
	var approvals []string
	expect.NoError(t, userfile.ReadJSON(lists[0], &approvals))
	expect.Equal(t, "the approvals", fmt.Sprint(approvals), fmt.Sprintf("[bellteam-%x]", sum[:8]))
}
