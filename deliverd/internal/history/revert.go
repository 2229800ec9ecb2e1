package history

import (
	"context"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/git"
	"bellteam/deliverd/internal/memory"
	"bellteam/internal/fault"
	pb "bellteam/proto/bellteam/v1"
)

const (
	codeConflict    = "REVERT_CONFLICT"
	codeUnsupported = "REVERT_UNSUPPORTED"
	// maxTotal is how many bytes of files one revert or clone may deal with.
	maxTotal = 128 << 20
)

// An undoing is all that a revert will do.
type undoing struct {
	profile *pb.BotProfile
	fields  []string // Those of the profile to set.
	files   []git.File
}

// RevertCommit plans the whole revert before it changes anything.
func (s *Service) RevertCommit(ctx context.Context, request *pb.RevertCommitRequest) (*pb.RevertCommitResponse, error) {
	response := new(pb.RevertCommitResponse)
	// One that has begun is finished, also when its caller has gone.
	return response, s.use(context.WithoutCancel(ctx), request.GetBotId(), func(ctx context.Context, r *repository) error {
		if err := r.commitAll(ctx); err != nil {
			return err
		}
		commit, changes, err := r.find(ctx, request.GetCommit())
		if err != nil {
			return err
		}
		plan, err := r.planUndoing(ctx, changes)
		if err != nil {
			return err
		}
		if err := r.carryOut(ctx, plan); err != nil {
			return err
		}
		if err := r.commitAsOwner(ctx, `Revert "`+show(commit).GetSubject()+`"`); err != nil {
			return err
		}
		made, _, err := r.find(ctx, r.head)
		response.Commit = show(made)
		return err
	})
}

func checkRevertible(changes []git.Change) error {
	for _, change := range changes {
		switch {
		case change.Path == bot.FileName && (!change.Was.IsFile() || !change.Is.IsFile()):
			return fault.Conflict(codeUnsupported, "This commit created the bot. To undo that, delete the bot.")
		case change.Path != identityFile && !isKept(change.Path), change.Was != git.Entry{} && !change.Was.IsFile():
			return fault.Conflict(codeUnsupported,
				"This commit changed %.200q, which BellTeam does not keep. Revert it with git, in the bot's folder.", change.Path)
		}
	}
	return nil
}

func (r *repository) planUndoing(ctx context.Context, changes []git.Change) (plan undoing, err error) {
	if err := checkRevertible(changes); err != nil {
		return plan, err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return c.Path == identityFile || r.tree[c.Path] == c.Was })
	entries := entriesOf(changes)
	contents, err := r.Contents(ctx, maxFile, maxTotal, entries...)
	if err != nil {
		return plan, err
	}
	if slices.ContainsFunc(entries, func(e git.Entry) bool { return e.IsFile() && contents[e.ID] == nil }) {
		return plan, fault.Conflict(codeUnsupported,
			"This commit is too large to revert here. Revert it with git, in the bot's folder.")
	}
	for _, change := range changes {
		now, err := r.read(change.Path)
		if err != nil || now.Entry != r.tree[change.Path] {
			return plan, fault.Conflict(codeConflict,
				"%s has changes that are not committed yet. Try again when the bot's turn has ended.", change.Path)
		}
		if change.Path == bot.FileName {
			err = plan.undoProfile(contents[change.Was.ID], contents[change.Is.ID], now.Content)
		} else {
			err = r.undoFile(ctx, &plan, change, now, contents)
		}
		if err != nil {
			return plan, err
		}
	}
	if len(plan.fields) == 0 && len(plan.files) == 0 {
		return plan, fault.Conflict("REVERT_NEEDLESS", "There is nothing left of this commit to undo.")
	}
	return plan, nil
}

func changedSince(what string) error {
	return fault.Conflict(codeConflict, "%s has changed again since, so nothing was reverted. Revert the later change first.", what)
}

// undoProfile goes field by field. To git, a later change of the next line would be a conflict.
func (plan *undoing) undoProfile(was, is, now []byte) error {
	plan.profile = profileIn(was)
	after, present := profileIn(is), profileIn(now)
	for _, field := range changedFields(plan.profile, after) {
		switch present.ProtoReflect().Get(field).String() {
		case plan.profile.ProtoReflect().Get(field).String():
		case after.ProtoReflect().Get(field).String():
			plan.fields = append(plan.fields, string(field.Name()))
		default:
			return changedSince(field.JSONName())
		}
	}
	return nil
}

func changedFields(a, b *pb.BotProfile) (changed []protoreflect.FieldDescriptor) {
	fields := a.ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); !a.ProtoReflect().Get(field).Equal(b.ProtoReflect().Get(field)) {
			changed = append(changed, field)
		}
	}
	return changed
}

func (r *repository) undoFile(ctx context.Context, plan *undoing, change git.Change, now git.File, contents map[string][]byte) error {
	undone := git.File{Path: change.Path, Entry: change.Was, Content: contents[change.Was.ID]}
	if now.Entry != change.Is {
		if !now.IsFile() || !change.Was.IsFile() || !change.Is.IsFile() {
			return changedSince(change.Path)
		}
		merged, clean, err := r.Merge(ctx, now.Content, contents[change.Is.ID], undone.Content)
		if err != nil {
			return err
		}
		if !clean {
			return changedSince(change.Path)
		}
		undone = fileOf(change.Path, merged, now.IsExecutable())
	}
	if undone.Entry != now.Entry {
		plan.files = append(plan.files, undone)
	}
	return nil
}

// carryOut begins with the profile, which alone can be refused.
func (r *repository) carryOut(ctx context.Context, plan undoing) error {
	if len(plan.fields) > 0 {
		update := &pb.UpdateBotRequest{BotId: r.botID, Profile: plan.profile, UpdateMask: &fieldmaskpb.FieldMask{Paths: plan.fields}}
		if _, err := r.service.Roster.UpdateBot(ctx, update); err != nil {
			return err
		}
	}
	for _, file := range plan.files {
		if err := r.write(file); err != nil {
			return err
		}
		r.stage(file)
	}
	return r.service.Log.Changed(ctx, memory.ChangeKind, r.botID)
}
