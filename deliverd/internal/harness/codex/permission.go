package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/runner"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// methodNotFound is JSON-RPC's code for a request that we do not serve.
const methodNotFound = -32601

// makeAsk changes a thread's parameters so that Codex asks before each command and patch.
func makeAsk(launch *pb.Launch, params, config object) {
	// "on-request" asks only to leave the sandbox, so inside a writable one the bot could change its
	// own bot.json, env.sh and .codex unasked. And config.toml could name a model as the reviewer.
	params["approvalPolicy"], params["approvalsReviewer"] = "untrusted", "user"
	// With a terminal, the bot could go on typing commands into a shell that was allowed once.
	config["features.unified_exec_tty"] = false
	// The settings that it shares with Aiterm's seats have hooks, which run with no card, and Aiterm itself, whose
	// agents never ask. An entry needs a command also to be off.
	config["features.hooks"] = false
	config["mcp_servers.aiterm"] = object{"enabled": false, "command": "false"}
	// Where config.toml trusts the folder, its .codex can allow commands and start servers. Distrust
	// hides AGENTS.md as well, so it is kept for the folders that need it.
	if _, err := os.Lstat(filepath.Join(launch.GetDir(), ".codex")); err == nil {
		config["projects"] = object{launch.GetDir(): object{"trust_level": "untrusted"}}
		own, _ := userfile.Folder(launch.GetDir()).ReadFile("AGENTS.md")
		params["developerInstructions"] = launch.GetInstructions() + "\n\n" + string(own)
	}
}

// approval has the fields of the requests for one.
type approval struct {
	ItemID, Reason      string
	Command, Cwd        string
	Permissions         json.RawMessage
	ServerName, Message string
	Meta                struct {
		Kind      string          `json:"codex_approval_kind"`
		Arguments json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

type change struct {
	Path string
	// A unified diff's hunks for an update, and otherwise the whole file.
	Diff string
	Kind struct {
		Type     string
		MovePath string `json:"move_path"`
	}
}

// followApprovals reads the notifications of all threads, since subagents ask too.
func (s *session) followApprovals(method string, p *params) {
	switch {
	case method == "serverRequest/resolved":
		s.turns.Withdraw(string(p.RequestID))
	case method == "item/started" && p.Item.Type == "fileChange":
		// The request names only the item.
		s.changes[p.Item.ID] = p.Item.Changes
	case method == "item/completed":
		delete(s.changes, p.Item.ID)
	}
}

func (s *session) onRequest(f *frame) {
	respond := func(result object) { s.Post(object{"id": f.ID, "result": result}) }
	a := f.Params.approval
	ask := func(title, detail string, format pb.DetailFormat, allowed, denied object) {
		proposal := &pb.Proposal{Title: title, Reason: a.Reason, Detail: detail, Format: format}
		s.turns.Ask(string(f.ID), proposal, s.describe(f.Method, f.Params.approval), func(allow bool, reason string) {
			switch {
			case allow:
				respond(allowed)
			case reason == "":
				respond(denied)
			default:
				go func() {
					s.explain(f.Params.ThreadID, reason)
					respond(denied)
				}()
			}
		})
	}
	accept, decline := object{"decision": "accept"}, object{"decision": "decline"}
	switch f.Method {
	case "item/commandExecution/requestApproval":
		if a.Cwd != "" && a.Cwd != runner.WorkDir(s.host.Launch) {
			a.Command = fmt.Sprintf("# in %q\n%s", a.Cwd, a.Command)
		}
		ask("Shell", a.Command, pb.DetailFormat_DETAIL_FORMAT_COMMAND, accept, decline)
	case "item/fileChange/requestApproval":
		ask("Edit", diff(s.host.Launch, s.changes[a.ItemID]), pb.DetailFormat_DETAIL_FORMAT_DIFF, accept, decline)
	case "item/permissions/requestApproval":
		ask("Permissions", harness.Indent(a.Permissions), pb.DetailFormat_DETAIL_FORMAT_JSON,
			object{"permissions": a.Permissions}, object{"permissions": object{}})
	case "mcpServer/elicitation/request":
		if a.Meta.Kind != "mcp_tool_call" {
			respond(object{"action": "decline"})
			return
		}
		a.Reason = a.Message
		ask(a.ServerName, harness.Indent(a.Meta.Arguments), pb.DetailFormat_DETAIL_FORMAT_JSON,
			object{"action": "accept", "content": object{}}, object{"action": "decline"})
	case "item/tool/requestUserInput":
		s.askQuestions(string(f.ID), f.Params.Questions, respond)
	default:
		s.Post(object{"id": f.ID, "error": object{"code": methodNotFound, "message": "BellTeam does not answer " + f.Method}})
	}
}

func diff(launch *pb.Launch, changes []change) string {
	var out strings.Builder
	for _, c := range changes {
		from, to, hunks := harness.NameOnCard(launch, c.Path), harness.NameOnCard(launch, cmp.Or(c.Kind.MovePath, c.Path)), c.Diff
		switch c.Kind.Type {
		case "add":
			from, hunks = "/dev/null", harness.Hunks("", c.Diff)
		case "delete":
			to, hunks = "/dev/null", harness.Hunks(c.Diff, "")
		}
		fmt.Fprintf(&out, "--- %s\n+++ %s\n%s\n", from, to, strings.TrimSuffix(hunks, "\n"))
	}
	return out.String()
}
