package acp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

func (s *session) onPermissionRequest(f *frame) {
	call, verdict := f.Params.ToolCall, make(chan bool, 1)
	var stopped chan struct{}
	if p := s.prompt; p != nil {
		s.goOn()
		call, stopped = call.after(p.calls[call.ToolCallID]), p.stopped
		// Gemini CLI tells of a call that needs permission only here.
		s.followCall(call)
	}
	// The protocol has no place for a reason, so deliverd sends that as a message.
	proposal := propose(call)
	s.turns.Ask(string(f.ID), proposal, describe(s.host.Launch, call, proposal), func(allow bool, _ string) { verdict <- allow })
	go func() {
		outcome := object{"outcome": "cancelled"}
		select {
		case allow := <-verdict:
			if id := choose(f.Params.Options, allow); id != "" {
				outcome = object{"outcome": "selected", "optionId": id}
			}
		case <-stopped: // An agent does not end a cancelled turn while it waits for this answer.
		case <-s.Done():
		}
		s.Post(object{"jsonrpc": "2.0", "id": f.ID, "result": object{"outcome": outcome}})
	}()
}

// choose goes by kind, since ids differ by agent. It never picks "always", which would answer later
// requests for the owner, and which an agent may write into its settings.
func choose(options []sdk.PermissionOption, allow bool) sdk.PermissionOptionId {
	kind := sdk.PermissionOptionKindRejectOnce
	if allow {
		kind = sdk.PermissionOptionKindAllowOnce
	}
	if at := slices.IndexFunc(options, func(option sdk.PermissionOption) bool { return option.Kind == kind }); at >= 0 {
		return options[at].OptionId
	}
	return ""
}

func propose(call toolCall) *pb.Proposal {
	var diff, remarks strings.Builder
	for _, piece := range call.pieces() {
		if piece.Path != "" {
			fmt.Fprintf(&diff, "--- %s\n+++ %[1]s\n%s", piece.Path, harness.Hunks(piece.OldText, piece.NewText))
		}
		remarks.WriteString(piece.Content.Text)
	}
	var input struct{ Command string }
	_ = harness.Decode(call.RawInput, &input) // Gemini CLI sends none, and has the command as the title.

	p := &pb.Proposal{Title: call.Title, Reason: remarks.String()}
	switch {
	case diff.Len() > 0:
		p.Title, p.Format, p.Detail = "Edit", pb.DetailFormat_DETAIL_FORMAT_DIFF, diff.String()
	case call.Kind == sdk.ToolKindExecute && (input.Command != "" || call.RawInput == nil):
		p.Title, p.Format, p.Detail = "Shell", pb.DetailFormat_DETAIL_FORMAT_COMMAND, cmp.Or(input.Command, call.Title)
	case call.RawInput != nil:
		p.Format, p.Detail = pb.DetailFormat_DETAIL_FORMAT_JSON, harness.Indent(call.RawInput)
	default:
		p.Title, p.Format, p.Detail = cmp.Or(string(call.Kind), "Tool"), pb.DetailFormat_DETAIL_FORMAT_TEXT, call.Title
	}
	return p
}
