package codex

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/kballard/go-shellquote"

	"bellteam/deliverd/internal/harness"
	"bellteam/internal/runner"
	pb "bellteam/proto/bellteam/v1"
)

// stepFields are those of an item that only the steps read.
type stepFields struct {
	Status   string
	ExitCode *int32
	// mcpToolCall
	Server string
	Result struct{ Content json.RawMessage }
	Error  struct{ Message string }
	// webSearch, imageView
	Query, Path string
	// collabAgentToolCall
	Prompt            string
	ReceiverThreadIDs []string
	// subAgentActivity
	Kind, AgentPath, AgentThreadID string
}

type planEntry struct{ Step, Status string }

// A subagent has a thread of its own. Its step ends with its first turn.
type subagent struct {
	stepID, parentID string
	title, task      string
	words            string // its latest
	ended            bool
}

var statuses = map[string]pb.StepStatus{
	"completed": pb.StepStatus_STEP_STATUS_DONE,
	"declined":  pb.StepStatus_STEP_STATUS_DENIED,
}

// followSteps reads the notifications of all threads and turns, since a subagent or a command can outlive its turn.
func (s *session) followSteps(method string, p *params) {
	agent := s.subagents[p.ThreadID]
	switch {
	case method == "turn/plan/updated" && p.ThreadID == s.threadID:
		var entries []*pb.PlanEntry
		for _, entry := range p.Plan {
			entries = append(entries, harness.PlanEntry(entry.Step, entry.Status))
		}
		s.turns.Steps.Plan(entries)
	case method == "turn/completed" && agent != nil && !agent.ended:
		agent.ended = true
		step := agent.step()
		step.Status = cmp.Or(statuses[p.Turn.Status], pb.StepStatus_STEP_STATUS_FAILED)
		step.Output = cmp.Or(p.Turn.Error.Message, agent.words)
		s.turns.Steps.Report(step)
	case method == "item/started", method == "item/completed":
		s.followItem(&p.Item, agent, method == "item/completed")
	}
}

// followItem reports what the bot does, or else its subagent.
func (s *session) followItem(it *item, agent *subagent, completed bool) {
	var parentID string
	if agent != nil {
		parentID, agent.words = agent.stepID, cmp.Or(it.Text, agent.words)
	}
	if threadID := it.spawned(); threadID != "" && s.subagents[threadID] == nil {
		title := cmp.Or(it.AgentPath, it.Prompt)
		s.subagents[threadID] = &subagent{stepID: it.ID, parentID: parentID, title: title, task: it.Prompt}
		s.turns.Steps.Report(s.subagents[threadID].step())
	}
	step := s.stepOf(it)
	if step == nil {
		return
	}
	step.ParentId = parentID
	if completed {
		step.Status = cmp.Or(statuses[cmp.Or(it.Status, "completed")], pb.StepStatus_STEP_STATUS_FAILED)
	}
	s.turns.Steps.Report(step)
}

// spawned gives the thread of the subagent that an item has started. Which kind of item does depends on the model.
func (it *item) spawned() string {
	switch {
	case it.Type == "subAgentActivity" && it.Kind == "started":
		return it.AgentThreadID
	case it.Type == "collabAgentToolCall" && it.Tool == "spawnAgent" && len(it.ReceiverThreadIDs) > 0:
		return it.ReceiverThreadIDs[0]
	}
	return ""
}

func (a *subagent) step() *pb.Step {
	return &pb.Step{Id: a.stepID, ParentId: a.parentID, Kind: pb.StepKind_STEP_KIND_AGENT, Title: a.title, Input: a.task}
}

// stepOf gives nil for an item that is no step.
func (s *session) stepOf(it *item) (step *pb.Step) {
	dir := runner.WorkDir(s.host.Launch)
	switch it.Type {
	case "commandExecution":
		step = harness.CommandStep(it.ID, withoutShell(it.Command))
		step.Output, step.ExitCode = it.AggregatedOutput, it.ExitCode
	case "fileChange":
		var changes []harness.FileChange
		for _, c := range it.Changes {
			changes = append(changes, c.forStep())
		}
		step = harness.EditStep(it.ID, dir, changes...)
	case "mcpToolCall", "dynamicToolCall":
		if step = harness.ToolStep(it.ID, it.Server, it.Tool, it.Arguments); step != nil {
			step.Output = cmp.Or(it.Error.Message, harness.TextOf(it.Result.Content))
		}
	case "webSearch", "imageGeneration":
		step = harness.ToolStep(it.ID, "", it.Type+" "+it.Query, nil)
	case "imageView":
		step = &pb.Step{Id: it.ID, Kind: pb.StepKind_STEP_KIND_READ, Title: harness.Within(dir, it.Path)}
	}
	return step
}

func (c change) forStep() harness.FileChange {
	switch c.Kind.Type {
	case "add":
		return harness.FileChange{To: c.Path, Hunks: harness.Hunks("", c.Diff)}
	case "delete":
		return harness.FileChange{From: c.Path, Hunks: harness.Hunks(c.Diff, "")}
	}
	hunks := strings.TrimSuffix(c.Diff, "\n\nMoved to: "+c.Kind.MovePath)
	return harness.FileChange{From: c.Path, To: cmp.Or(c.Kind.MovePath, c.Path), Hunks: hunks}
}

// withoutShell gives the command as the model wrote it. Any program but the system's shells stays in view.
func withoutShell(command string) string {
	words, err := shellquote.Split(command)
	if err != nil || len(words) != 3 || words[1] != "-c" && words[1] != "-lc" {
		return command
	}
	switch strings.TrimPrefix(words[0], "/usr") {
	case "/bin/bash", "/bin/sh", "/bin/zsh":
		return words[2]
	}
	return command
}
