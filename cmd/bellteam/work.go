package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"bellteam/internal/content/text"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

type workCommand struct {
	serverFlags
	chatArgument

	Last uint `short:"n" default:"3" placeholder:"N" help:"How many of the newest turns to print, up to 200."`
	Full bool `help:"Print each step's input, output and diff too."`
}

func (c *workCommand) Run(ctx context.Context, s *session) error {
	nameOf, err := s.botNames(ctx)
	if err != nil {
		return err
	}
	detail := "brief"
	if c.Full {
		detail = "full"
	}
	listed := new(pb.ListWorkResponse)
	if err := s.callOn(ctx, c, http.MethodGet, fmt.Sprintf("/work?limit=%d&steps=%s", c.Last, detail), nil, listed); err != nil {
		return err
	}
	var turns []string
	for _, turn := range slices.Backward(listed.GetTurns()) {
		turns = append(turns, turnText(turn, nameOf(turn.GetBotId())))
	}
	return s.print(strings.Join(turns, "\n"))
}

func turnText(turn *pb.Work, bot string) string {
	took := "running"
	if turn.GetEndedAt() != nil {
		took = turn.GetEndedAt().AsTime().Sub(turn.GetStartedAt().AsTime()).Round(time.Second).String()
	}
	var lines strings.Builder
	fmt.Fprintf(&lines, "%s  %s (%s)\n", when(turn.GetStartedAt()), bot, took)
	for _, step := range turn.GetSteps() {
		lines.WriteString(indent(stepText(step)))
	}
	if omitted := turn.GetSummary().GetOmitted(); omitted > 0 {
		lines.WriteString(indent(text.Count(omitted, "later step") + " not kept"))
	}
	return lines.String()
}

func stepText(step *pb.Step) string {
	line := fmt.Sprintf("%-7s  %s", wire.Name(step.GetKind()), text.OneLine(step.GetTitle()))
	if step.GetAdded()+step.GetRemoved() > 0 {
		line += fmt.Sprintf("  +%d -%d", step.GetAdded(), step.GetRemoved())
	}
	if step.GetExitCode() != 0 {
		line += fmt.Sprintf("  [exit %d]", step.GetExitCode())
	} else if step.GetStatus() != pb.StepStatus_STEP_STATUS_DONE {
		line += "  [" + wire.Name(step.GetStatus()) + "]"
	}
	var plan []string
	for _, planned := range step.GetPlan() {
		plan = append(plan, "["+wire.Name(planned.GetStatus())+"] "+planned.GetText())
	}
	return line + "\n" + indent(strings.Join(plan, "\n")) + indent(step.GetInput()) + indent(text.Unstyled(step.GetOutput())) + indent(step.GetDiff())
}
