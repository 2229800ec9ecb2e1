package claude

import (
	"context"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// openIdle starts a session that is to take no turn, without the hooks and MCP servers of its settings.
func openIdle(host *harness.Host) (*session, error) {
	process, err := host.Spawn("--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json",
		"--no-session-persistence", "--strict-mcp-config", `--settings={"disableAllHooks":true}`)
	if err != nil {
		return nil, err
	}
	s := &session{Conn: harness.NewConn(process), host: host, turns: host.Turns}
	go s.Read(s.handle)
	return s, nil
}

// Models needs no login.
func Models(ctx context.Context, host *harness.Host) (*pb.ModelList, error) {
	s, err := openIdle(host)
	if err != nil {
		return nil, err
	}
	var listed struct {
		Models []struct {
			Value, ResolvedModel, DisplayName string
			SupportedEffortLevels             []string
		}
	}
	if err := s.control(ctx, object{"subtype": "list_models"}, &listed); err != nil {
		return nil, err
	}
	list := new(pb.ModelList)
	for _, m := range listed.Models {
		if m.Value == "default" {
			list.DefaultModel = m.ResolvedModel
		} else {
			list.Models = append(list.Models, &pb.Model{Id: m.Value, DisplayName: m.DisplayName, Efforts: m.SupportedEffortLevels})
		}
	}
	return list, nil
}
