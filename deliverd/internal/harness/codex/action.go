package codex

import (
	"context"
	"time"

	"bellteam/deliverd/internal/harness"
	pb "bellteam/proto/bellteam/v1"
)

// explainLimit is how long a denial waits for Codex to take its reason.
const explainLimit = 30 * time.Second

// describe gives a request for approval in the form that rules judge.
func (s *session) describe(method string, a approval) *pb.Action {
	action := harness.NewAction(s.host.Launch, a.ItemID)
	action.TakesReason = true
	switch method {
	case "item/commandExecution/requestApproval":
		action.Command, action.Dir = a.Command, a.Cwd
	case "item/fileChange/requestApproval":
		for _, c := range s.changes[a.ItemID] {
			action.Edited = append(action.Edited, c.Path)
			if c.Kind.MovePath != "" {
				action.Edited = append(action.Edited, c.Kind.MovePath)
			}
		}
	}
	return action
}

// explain puts a denial's reason into the thread, because Codex's own answer has no place for one.
func (s *session) explain(threadID, reason string) {
	ctx, cancel := context.WithTimeout(context.Background(), explainLimit)
	defer cancel()
	text := "About the tool call that was just rejected: " + harness.Denied(reason)
	message := object{"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": text}}}
	if err := s.call(ctx, "thread/inject_items", object{"threadId": threadID, "items": []object{message}}, nil); err != nil {
		s.host.Show("The reason for a denial did not reach Codex: " + err.Error())
	}
}
