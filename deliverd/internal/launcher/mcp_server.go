package launcher

import (
	"context"

	"github.com/pelletier/go-toml/v2"

	"bellteam/deliverd/internal/mcpserver"
	"bellteam/internal/runner"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// addOwnersServers gives a launch the MCP servers that the owner has given its bot. To a CLI they are like
// BellTeam's own: it finds them at mcpd, and leaves the asking to deliverd.
func (l *Launcher) addOwnersServers(ctx context.Context, botID string, launch *pb.Launch) error {
	servers, err := mcpserver.ForLaunch(ctx, l.Log, botID)
	for _, server := range servers {
		name := server.GetName()
		server.Url = l.MCPURL + "/servers/" + name
		// Codex would merge the two entries, and refuse to start with both a command and a URL.
		if launch.GetHarness() == "codex" && codexHasServer(name, l.Root.Home(botID), runner.WorkDir(launch)) {
			server.Name = "bellteam-mcp-" + name
		}
		launch.McpServers = append(launch.McpServers, server)
	}
	return err
}

func (l *Launcher) hasOwnersServers(botID string) bool {
	has, _ := mcpserver.HasAny(context.Background(), l.Log, botID) // A launch fails on the same database, and says why.
	return has
}

func codexHasServer(name string, folders ...string) bool {
	for _, folder := range folders {
		var config struct {
			Servers map[string]any `toml:"mcp_servers"`
		}
		written, _ := userfile.Folder(folder).ReadText(".codex/config.toml") // Codex itself reports one that it cannot read.
		if toml.Unmarshal([]byte(written), &config) == nil && config.Servers[name] != nil {
			return true
		}
	}
	return false
}
