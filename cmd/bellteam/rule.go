package main

import (
	"context"
	"net/http"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	pb "bellteam/proto/bellteam/v1"
)

type ruleCommand struct {
	serverFlags

	List   ruleListCommand          `cmd:"" default:"withargs" help:"List what a bot may do without a card."`
	Add    ruleAddCommand           `cmd:"" help:"Allow the commands that start with some words, or an MCP tool."`
	Remove entryAction[botArgument] `cmd:"" aliases:"delete" call:"DELETE /rules/{}" help:"Revoke a rule."`
}

type ruleListCommand struct{ botArgument }

func (c *ruleListCommand) Run(ctx context.Context, s *session) error {
	listed := new(pb.ListRulesResponse)
	if err := s.callOn(ctx, c, http.MethodGet, "/rules", nil, listed); err != nil {
		return err
	}
	rules := table{{"ID", "ALLOWS", "NAME"}}
	for _, rule := range listed.GetRules() {
		kind, subject := describeRule(rule)
		rules.add(rule.GetId(), kind, subject)
	}
	return s.print(&rules)
}

func describeRule(rule *pb.Rule) (kind, subject string) {
	switch {
	case rule.GetEdits() != "":
		return "edits in", rule.GetEdits()
	case rule.GetTool() != "":
		return "the tool", rule.GetTool()
	default:
		return "commands that start with", rule.GetPrefix()
	}
}

type ruleAddCommand struct {
	botArgument

	Prefix []string `arg:"" optional:"" help:"The first words, such as go test."`
	Tool   string   `placeholder:"SERVER/TOOL" help:"A tool of one of its MCP servers, in place of a prefix."`
}

func (c *ruleAddCommand) Run(ctx context.Context, s *session) error {
	return s.changeOn(ctx, c, http.MethodPost, "/rules", api.Object{"prefix": strings.Join(c.Prefix, " "), "tool": c.Tool})
}
