package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/content/text"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

type projectCommand struct {
	serverFlags
	botArgument

	Project  string `arg:"" optional:"" help:"A folder on the server, or a git URL to clone."`
	Worktree *bool  `negatable:"" help:"Give each of its seats a git worktree of its own."`
	Clear    bool   `help:"Have it work in its own folder again."`
}

func (c *projectCommand) Run(ctx context.Context, s *session) (err error) {
	changes := api.Object{}
	switch isURL := strings.Contains(c.Project, ":"); {
	case c.Clear && c.Project != "":
		return errors.New("give either a project or --clear")
	case c.Clear:
		changes["project"], changes["worktree"] = "", false
	case c.Project == "":
	case s.IsUp != nil && !isURL: // On the server itself, a relative path means what it does in the shell.
		if changes["project"], err = filepath.Abs(c.Project); err != nil {
			return err
		}
	default:
		changes["project"] = c.Project
	}
	if c.Worktree != nil {
		changes["worktree"] = *c.Worktree
	}
	bot, err := readOrChange(ctx, s, c, changes)
	if err != nil {
		return err
	}
	if bot.GetAccess().GetWorktree() {
		remark("Each of its seats works in a worktree of its own.")
	}
	return s.print(fmt.Sprintln(bot.GetAccess().GetProject()))
}

type changesCommand struct {
	serverFlags
	botArgument

	Commit string `arg:"" optional:"" help:"A commit, in place of what is not yet committed."`
	Path   string `help:"Only this file."`
	Stat   bool   `help:"List the files and the latest commits, without diffs."`
}

func (c *changesCommand) Run(ctx context.Context, s *session) error {
	path := "/changes"
	if c.Commit != "" {
		path += "/" + url.PathEscape(c.Commit)
	}
	// The answer for a commit has its files under the same keys.
	found := new(pb.GetProjectChangesResponse)
	if err := s.callOn(ctx, c, http.MethodGet, path+"?path="+url.QueryEscape(c.Path), nil, found); err != nil {
		return err
	}
	switch {
	case c.Commit == "" && !found.GetRepository():
		remark("The bot has no project that git tracks. `bellteam project` gives it one.")
	case found.GetMoreFiles() > 0:
		remark("%s more have changed than are shown.", text.Count(found.GetMoreFiles(), "file"))
	}
	var diffs strings.Builder
	var files, commits table
	for _, file := range found.GetFiles() {
		files.add(wire.Name(file.GetStatus()), file.GetPath(), fmt.Sprintf("+%d -%d", file.GetAdded(), file.GetRemoved()))
		fmt.Fprintf(&diffs, "--- a/%s\n+++ b/%s\n%s\n",
			cmp.Or(file.GetOldPath(), file.GetPath()), file.GetPath(), strings.TrimSuffix(file.GetDiff(), "\n"))
	}
	if !c.Stat {
		return s.print(diffs.String())
	}
	for _, commit := range found.GetCommits() {
		commits.add(fmt.Sprintf("%.8s", commit.GetId()), when(commit.GetAt()), commit.GetAuthorName(), commit.GetSubject())
	}
	if len(files) > 0 && len(commits) > 0 {
		return s.print(files.String() + "\n" + commits.String())
	}
	return s.print(files.String() + commits.String())
}
