package roster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"bellteam/deliverd/internal/project"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

// withProjectShown gives an access as clients see it: the project of a bot that has none is its own folder.
func withProjectShown(access *pb.BotAccess, folder string) *pb.BotAccess {
	shown := proto.CloneOf(cmp.Or(access, new(pb.BotAccess)))
	shown.Project = cmp.Or(shown.GetProject(), folder)
	return shown
}

// settleProject checks the project that a save names, and clones it if it is a URL. It leaves the project in
// wanted as withProjectShown would.
func (s Service) settleProject(ctx context.Context, target *pb.Bot, wanted *pb.BotAccess, mask *fieldmaskpb.FieldMask) (err error) {
	projects, had := project.Service{Bots: s.Bots.Store, Reaches: s.Reaches}, target.GetAccess()
	given, worktree := had.GetProject(), had.GetWorktree()
	if slices.Contains(mask.GetPaths(), "project") {
		given = strings.TrimSpace(wanted.GetProject())
	}
	if slices.Contains(mask.GetPaths(), "worktree") {
		worktree = wanted.GetWorktree()
	}
	if given == "" || given == target.GetFolder() {
		wanted.Project = target.GetFolder()
		if wanted.GetWorktree() && !had.GetWorktree() {
			return fault.Invalid(reach.CodeProjectInvalid, "A worktree needs a project. Give the bot one first.")
		}
		return nil
	}
	// The one that it has passes as it is, so that an unplugged disk does not stop the rest of a save.
	if wanted.Project = given; given != had.GetProject() {
		if wanted.Project, err = projects.Accept(ctx, given); err != nil {
			return err
		}
	}
	if worktree && (!had.GetWorktree() || wanted.GetProject() != had.GetProject()) {
		return projects.CheckForWorktrees(ctx, target.GetId(), wanted.GetProject())
	}
	return nil
}
