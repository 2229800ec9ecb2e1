package acp

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// A cursorServer is an entry of Cursor's mcp.json. An approval depends on the order of its fields.
type cursorServer struct {
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
}

// prepareCursor names BellTeam's servers in the folder's .cursor/mcp.json, and approves just those. By other clients'
// reports, Cursor drops the servers of session/new, and starts a project's only if its list of approvals has them.
func prepareCursor(host *harness.Host) error {
	launch := host.Launch
	folder := filepath.Join(launch.GetDir(), ".cursor")
	path := filepath.Join(folder, "mcp.json")
	config := object{}
	if err := userfile.ReadJSON(path, &config); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	servers, _ := config["mcpServers"].(object)
	maps.DeleteFunc(servers, func(_ string, server any) bool { return isOurs(server) })
	if harness.Asks(launch) {
		entries, _ := os.ReadDir(folder) // It may not be there yet.
		if len(servers) > 0 || slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() != "mcp.json" }) {
			return wouldObey(host, folder)
		}
	}

	ours, all := map[string]cursorServer{}, object{}
	maps.Copy(all, servers)
	for _, server := range launch.GetMcpServers() {
		ours[server.GetName()] = cursorServer{server.GetUrl(), harness.ToolHeaders(launch)}
		all[server.GetName()] = ours[server.GetName()]
	}
	if len(ours) == 0 {
		return nil
	}
	written := object{}
	maps.Copy(written, config)
	written["mcpServers"] = all
	return cmp.Or(os.MkdirAll(folder, 0o700), userfile.WriteJSON(path, written), approveInCursor(launch, ours))
}

func isOurs(server any) bool {
	fields, _ := server.(object)
	headers, _ := fields["headers"].(object)
	return headers[harness.SeatHeader] != nil
}

var notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// approveInCursor adds to the project's list of approvals. Each is a server's name with a hash of the project and the server.
func approveInCursor(launch *pb.Launch, servers map[string]cursorServer) error {
	project, err := filepath.EvalSymlinks(launch.GetDir())
	if err != nil {
		return err
	}
	data := cmp.Or(harness.Getenv(launch, "CURSOR_DATA_DIR"), filepath.Join(harness.Getenv(launch, "HOME"), ".cursor"))
	folder := filepath.Join(data, "projects", strings.Trim(notAlphanumeric.ReplaceAllString(project, "-"), "-"))
	path := filepath.Join(folder, "mcp-approvals.json")
	var approvals []string
	if err := userfile.ReadJSON(path, &approvals); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for name, server := range servers {
		var hashed strings.Builder
		encoder := json.NewEncoder(&hashed)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(object{"path": project, "server": server}); err != nil {
			return err
		}
		sum := sha256.Sum256([]byte(strings.TrimSpace(hashed.String())))
		// The token changes the hash at each launch.
		approvals = slices.DeleteFunc(approvals, regexp.MustCompile(`^`+name+`-[0-9a-f]{16}$`).MatchString)
		approvals = append(approvals, fmt.Sprintf("%s-%x", name, sum[:8]))
	}
	slices.Sort(approvals)
	return cmp.Or(os.MkdirAll(folder, 0o700), userfile.WriteJSON(path, approvals))
}
