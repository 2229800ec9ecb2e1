package main

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	pb "bellteam/proto/bellteam/v1"
)

// maxSkillBytes is what fits in the body of a request, as Base64.
const maxSkillBytes = 12 << 20

type skillCommand struct {
	serverFlags

	List   skillListCommand         `cmd:"" default:"withargs" help:"List a bot's skills."`
	Add    skillAddCommand          `cmd:"" help:"Add the skills of a git repository, an archive or a SKILL.md."`
	Remove entryAction[botArgument] `cmd:"" aliases:"delete" call:"DELETE /skills/{}" help:"Remove a skill."`
}

type skillListCommand struct{ botArgument }

func (c *skillListCommand) Run(ctx context.Context, s *session) error {
	return printSkills(ctx, s, c, http.MethodGet, nil)
}

func printSkills(ctx context.Context, s *session, bot target, method string, body any) error {
	listed := new(pb.ListSkillsResponse)
	if err := s.callOn(ctx, bot, method, "/skills", body, listed); err != nil {
		return err
	}
	skills := table{{"NAME", "DESCRIPTION"}}
	for _, skill := range listed.GetSkills() {
		skills.add(skill.GetName(), brief(skill.GetDescription()))
	}
	return s.print(&skills)
}

type skillAddCommand struct {
	botArgument

	Source  string `arg:"" help:"A git URL, or a file on this machine: a SKILL.md, or a zip, tar or tar.gz archive."`
	Folder  string `help:"Only the skills in this folder of it."`
	Replace bool   `help:"Let a skill take the place of another with its name."`
}

func (c *skillAddCommand) Run(ctx context.Context, s *session) error {
	request := api.Object{"folder": c.Folder, "replace": c.Replace}
	switch file, err := readFile(c.Source, maxSkillBytes); {
	case errors.Is(err, fs.ErrNotExist) && strings.Contains(c.Source, ":"):
		request["url"] = c.Source
	case err != nil:
		return err
	default:
		request["file"] = file
	}
	return printSkills(ctx, s, c, http.MethodPost, request)
}
