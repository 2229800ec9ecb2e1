package claude

import (
	"path/filepath"
	"strings"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// describe gives a request in the form that rules judge.
func describe(launch *pb.Launch, request toolRequest) *pb.Action {
	in := readInput(request.Input)
	action := harness.NewAction(launch, request.CallID)
	action.TakesReason = true
	switch request.Tool {
	case "Bash":
		action.Command = in.Command
		// It runs what only reads by itself, and knows where a cd has taken its shell. Only under our ask rule does it leave
		// that to us, and then a cd needs a card too.
		if request.Why != "rule" || request.BlockedPath != "" {
			action.Dir = ""
		}
	case "Write", "Edit":
		action.Edited = []string{in.FilePath}
	case "NotebookEdit":
		action.Edited = []string{in.NotebookPath}
	case "Read":
		action.Read = []string{in.FilePath}
	case "Grep":
		action.Read = []string{in.Path}
	case "Glob":
		if filepath.IsLocal(in.Pattern) && !strings.ContainsAny(in.Pattern, "~{") {
			action.Read = []string{in.Path}
		}
	}
	return action
}
