package claude

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/runner"
	"bellteam/internal/store/layout"
	pb "bellteam/proto/bellteam/v1"
)

// permissionArguments puts every bot in manual mode, which lets it read its own folder and run
// read-only commands, and asks us about the rest. For an auto bot we then allow everything, because
// bypassPermissions refuses to run as root.
func permissionArguments(launch *pb.Launch) []string {
	args := []string{"--permission-mode=manual", "--permission-prompt-tool=stdio"}
	if !harness.Asks(launch) {
		return args
	}
	// Allow rules, hooks and MCP servers would all act with no card. They can come from the bot's
	// own folder, or from the owner's settings, which are for auto bots too.
	policy := object{"allowManagedPermissionRulesOnly": true, "allowManagedHooksOnly": true}
	// A subagent's definition can choose a laxer mode, which only an ask rule overrides. Such a rule
	// catches read-only commands too, so it is kept for the folders that need it.
	if _, err := os.Lstat(filepath.Join(launch.GetDir(), ".claude", "agents")); err == nil {
		policy["permissions"] = object{"ask": []string{"Bash", "Monitor", "Edit", "Write", "NotebookEdit"}}
	}
	return append(args, "--strict-mcp-config", "--managed-settings="+toJSON(policy))
}

type toolRequest struct {
	Subtype string
	Tool    string `json:"tool_name"`
	Input   json.RawMessage
	CallID  string `json:"tool_use_id"`
	// BlockedPath is set where it asks because of a path that the call would touch.
	BlockedPath string `json:"blocked_path"`
	Why         string `json:"decision_reason_type"`
}

// toolInput has the fields of Bash and of the tools that read and edit files.
type toolInput struct {
	Command, Description string
	FilePath             string `json:"file_path"`
	NotebookPath         string `json:"notebook_path"`
	Path, Pattern        string
	Content              string
	Old                  string `json:"old_string"`
	New                  string `json:"new_string"`
}

func readInput(input json.RawMessage) (in toolInput) {
	_ = harness.Decode(input, &in)
	return in
}

func (s *session) onRequest(id string, request toolRequest) {
	respond := func(response object) {
		response["request_id"] = id
		s.Post(object{"type": "control_response", "response": response})
	}
	answer := func(allow bool, reason string) {
		verdict := object{"behavior": "deny", "message": harness.Denied(reason)}
		if allow {
			verdict = object{"behavior": "allow", "updatedInput": request.Input}
		}
		respond(object{"subtype": "success", "response": verdict})
	}
	switch {
	case request.Subtype != "can_use_tool":
		respond(object{"subtype": "error", "error": "BellTeam does not answer " + request.Subtype})
	case request.Tool == "AskUserQuestion":
		s.askQuestions(id, request.Input, func(verdict object) { respond(object{"subtype": "success", "response": verdict}) })
	case !harness.Asks(s.host.Launch) || s.isOurs(request.Tool) || s.readsGivenFile(request):
		answer(true, "")
	default:
		s.turns.Ask(id, s.propose(request), describe(s.host.Launch, request), answer)
	}
}

func (s *session) isOurs(tool string) bool {
	return slices.ContainsFunc(s.host.Launch.GetMcpServers(), func(server *pb.McpServer) bool {
		return strings.HasPrefix(tool, "mcp__"+server.GetName()+"__")
	})
}

// readsGivenFile is true for a read of a file that came with a message. Its name cannot
// be guessed and listing its folder needs a card, so the bot was given that file.
func (s *session) readsGivenFile(request toolRequest) bool {
	in := readInput(request.Input)
	root := layout.Root(harness.Getenv(s.host.Launch, "BELLTEAM_ROOT"))
	botID := filepath.Base(filepath.Dir(filepath.Dir(in.FilePath)))
	if request.Tool != "Read" || root == "" || in.FilePath != filepath.Join(root.GivenFiles(botID), filepath.Base(in.FilePath)) {
		return false
	}
	info, err := os.Lstat(in.FilePath)
	return err == nil && info.Mode().IsRegular()
}

func (s *session) propose(request toolRequest) *pb.Proposal {
	in := readInput(request.Input)
	name := harness.NameOnCard(s.host.Launch, in.FilePath)
	p := &pb.Proposal{Title: request.Tool, Reason: in.Description}
	switch request.Tool {
	case "Bash":
		p.Format, p.Detail = pb.DetailFormat_DETAIL_FORMAT_COMMAND, in.Command
	case "Write":
		p.Format, p.Detail = pb.DetailFormat_DETAIL_FORMAT_DIFF, udiff.Unified(name, name, s.readFile(in.FilePath), in.Content)
	case "Edit":
		p.Format, p.Detail = pb.DetailFormat_DETAIL_FORMAT_DIFF, editDiff(in, name, s.readFile(in.FilePath))
	}
	if p.GetDetail() == "" {
		p.Format, p.Detail = pb.DetailFormat_DETAIL_FORMAT_JSON, harness.Indent(request.Input)
	}
	p.Detail = strings.ToValidUTF8(p.GetDetail(), "\uFFFD")
	return p
}

// editDiff replaces every match: Claude Code refuses an edit with several unless that is what it means.
func editDiff(in toolInput, name, file string) string {
	before, after := in.Old, in.New
	// The CLI also matches across line endings and kinds of quote. Then only the passage is shown.
	if in.Old != "" && strings.Contains(file, in.Old) {
		before, after = file, strings.ReplaceAll(file, in.Old, in.New)
	}
	return udiff.Unified(name, name, before, after)
}

// readFile gives "" for what is not a file that the bot can read. The card goes into its chat, which it can read too.
func (s *session) readFile(path string) string {
	file, err := runner.Open(cmp.Or(s.host.Launch.GetReach(), &pb.Reach{Confined: false}), path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(file)
	return string(content)
}
