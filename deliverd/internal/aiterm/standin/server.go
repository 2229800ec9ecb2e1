package main

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A call is the arguments of any tool.
type call struct {
	SessionID       string `json:"session_id"`
	SessionName     string `json:"session_name"`
	Harness, Cwd    string
	Model           *string
	Effort          string `json:"reasoning_effort"`
	TrustProject    bool   `json:"trust_project"`
	Text, Preface   string
	RequireAgent    bool `json:"require_agent"`
	Image           []string
	Raw             bool
	AgentTranscript bool `json:"agent_transcript"`
	Cursor          string
	Action, Key     string
	Relogin         bool

	meta mcp.Meta
}

func (c call) fromBellTeam() bool { return c.meta["aiterm/caller"] == "BellTeam" }

// tools have their required arguments marked with a !.
var tools = map[string]struct {
	arguments string
	run       func(call) *mcp.CallToolResult
}{
	"agent_launch":    {"harness! session_name cwd model reasoning_effort trust_project env_vars prompt", launch},
	"agent_configure": {"session_id! model reasoning_effort", configure},
	"agent_models":    {"harness! cwd include_hidden", models},
	"agent_auth":      {"harness! action! session_id cwd env_vars relogin", auth},
	"pty_send":        {"session_id! text! require_agent image preface enter raw", send},
	"pty_read":        {"session_id! agent_transcript screen raw timeout lines operation_id", read},
	"pty_observe":     {"session_id! cursor", observe},
	"pty_close":       {"session_id!", closeSession},
	"pty_key":         {"session_id! key!", key},
}

func version() string {
	given, _ := lasting(troubleVersion)
	return cmp.Or(given, "0.70.120")
}

func serve() error {
	server := mcp.NewServer(&mcp.Implementation{Name: "aiterm", Version: version()}, nil)
	without, _ := lasting(troubleWithout)
	for name, tool := range tools {
		properties, required := object{}, []string{}
		for marked := range strings.FieldsSeq(tool.arguments) {
			argument, needed := strings.CutSuffix(marked, "!")
			if without != name+"."+argument {
				properties[argument] = object{}
			}
			if needed {
				required = append(required, argument)
			}
		}
		if without == name {
			continue
		}
		schema := object{"type": "object", "properties": properties, "required": required}
		server.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var given object
			c := call{meta: request.Params.Meta}
			err := json.Unmarshal(request.Params.Arguments, &given)
			// An unknown argument is dropped without a word.
			maps.DeleteFunc(given, func(argument string, _ any) bool { return properties[argument] == nil })
			known, _ := json.Marshal(given)
			err = cmp.Or(err, json.Unmarshal(known, &c))
			appendLine(filepath.Join(os.TempDir(), "aiterm-calls.jsonl"), object{"tool": name, "arguments": given, "pid": os.Getpid()})
			if err != nil || slices.ContainsFunc(required, func(argument string) bool { return given[argument] == nil }) {
				return failure("Input validation error: Invalid arguments for tool " + name), nil
			}
			if request.Session.InitializeParams().ClientInfo.Name != "bellteam" {
				return refusal("CLAUDE_PARENT_HOOK_UNAVAILABLE"), nil
			}
			return tool.run(c), nil
		})
	}
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

func result(schema string, fields object) *mcp.CallToolResult {
	fields["schema"] = "aiterm." + schema + ".v1"
	return &mcp.CallToolResult{StructuredContent: fields, Content: []mcp.Content{&mcp.TextContent{Text: "[" + schema + "]"}}}
}

func refusal(words string) *mcp.CallToolResult { return failure("aiterm: " + words) }

func failure(words string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: words}}}
}

func noSession(id string) string { return "session '" + id + "' が無い" }

func notRegistered(id string) string {
	return "session '" + id + "' は agent_done 管理セッションではありません"
}
