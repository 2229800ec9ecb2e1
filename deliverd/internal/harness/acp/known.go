package acp

import (
	"encoding/json"
	"path/filepath"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// An auto bot needs no flag here: the seat allows whatever its agent asks.
var (
	// Cursor follows its documentation, and has not been run.
	Cursor = Agent{Args: []string{"acp"}, AuthMethod: "cursor_login", Prepare: prepareCursor, OwnSettings: []string{".claude"}}
	// Grok follows its documentation, and has not been run.
	Grok   = Agent{Args: []string{"agent", "stdio"}, OwnSettings: []string{".grok", ".claude", ".mcp.json"}}
	Gemini = Agent{
		Args: []string{"--acp"}, Tune: tuneGemini,
		RulesFile: "GEMINI.md", RulesEnd: "\n@./AGENTS.md\n", OwnSettings: []string{".gemini", ".env"},
	}
	// OpenCode reads AGENTS.md by itself.
	OpenCode = Agent{
		Args: []string{"acp"}, Tune: tuneOpenCode, EffortsVary: true,
		RulesFile: openCodeRules, RulesNamed: true, OwnSettings: []string{".opencode", "opencode.json", "opencode.jsonc"},
	}
)

const openCodeRules = "TEAM.md"

func tuneGemini(launch *pb.Launch) (args, env []string) {
	if harness.Asks(launch) {
		args = append(args, "--approval-mode=default")
		// This lets a server's tools run unasked, and keeps every other server from starting.
		for _, server := range launch.GetMcpServers() {
			args = append(args, "--allowed-mcp-server-names="+server.GetName())
		}
	}
	// In an untrusted folder it drops MCP servers without a word. A relaunch costs a second Node process.
	return args, []string{"GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"}
}

func tuneOpenCode(launch *pb.Launch) (args, env []string) {
	const variable = "OPENCODE_CONFIG_CONTENT"
	config := object{}
	_ = json.Unmarshal([]byte(harness.Getenv(launch, variable)), &config) // It is seldom set.
	files, _ := config["instructions"].([]any)
	config["instructions"] = append(files, filepath.Join(launch.GetDir(), openCodeRules))
	if harness.Asks(launch) {
		// The last rule that matches counts, and "*" is written first.
		rules := object{"*": "ask", "read": "allow", "glob": "allow", "grep": "allow", "list": "allow", "todowrite": "allow"}
		for _, server := range launch.GetMcpServers() {
			rules[server.GetName()+"_*"] = "allow"
		}
		config["permission"] = rules
	}
	content, _ := json.Marshal(config) // It holds only literals and parsed JSON.
	return nil, []string{variable + "=" + string(content)}
}
