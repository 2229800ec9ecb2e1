package history

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"bellteam/deliverd/internal/bot"
	"bellteam/deliverd/internal/git"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	pb "bellteam/proto/bellteam/v1"
)

const codeCloneUnusable = "CLONE_UNUSABLE"

// A source is what a clone takes from a repository. Nothing else is checked out: a CLI obeys many
// files in its folder, and several of them can run a program.
type source struct {
	profile *pb.BotProfile
	// files are by their path in the repository, and hold the one that they get.
	files map[string]git.File
}

// CloneBot leaves nothing behind if it fails.
func (s *Service) CloneBot(ctx context.Context, request *pb.CloneBotRequest) (*pb.CloneBotResponse, error) {
	remote, err := git.ParseRemote(request.GetUrl())
	if err != nil {
		return nil, err
	}
	id, response := bot.NewID(ctx), new(pb.CloneBotResponse)
	if _, err := s.Bots.Get(ctx, id); fault.Is(err, bot.CodeNotFound) {
		folder := s.Bots.Root.Bot(id)
		if err := cmp.Or(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)); err != nil {
			return nil, s.Log.Explain(err)
		}
		err = s.open(ctx, id, func(ctx context.Context, r *repository) (err error) {
			response.Held, err = r.clone(ctx, remote, request)
			return err
		})
		if err != nil {
			return nil, errors.Join(err, os.RemoveAll(folder), s.Log.Changed(ctx, bot.ChangeKind, id))
		}
	}
	cloned, err := s.Roster.GetBot(ctx, &pb.GetBotRequest{BotId: id})
	response.Bot = cloned.GetBot()
	return response, err
}

func (r *repository) clone(ctx context.Context, remote git.Remote, request *pb.CloneBotRequest) (held []string, err error) {
	if _, err := r.Fetch(ctx, remote); err != nil {
		return nil, err
	}
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	from, err := r.readSource(ctx, remote)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(request.GetName()) == "" {
		if err := r.service.Bots.NumberName(ctx, r.botID, from.profile); err != nil {
			return nil, err
		}
	}
	if err := r.service.Bots.VaryColor(ctx, from.profile); err != nil {
		return nil, err
	}
	scripts, err := r.checkOut(ctx, from)
	if err != nil {
		return nil, err
	}
	if _, err := r.service.Roster.CreateBot(ctx, &pb.CreateBotRequest{Profile: chosen(from.profile, request)}); err != nil {
		return nil, err
	}
	if err := r.commitAsOwner(ctx, "Clone the bot"); err != nil {
		return nil, err
	}
	if err := r.writeIdentity(identityOf(from.profile)); err != nil {
		return nil, err
	}
	err = r.service.Log.Write(ctx, func(tx *changelog.Tx) error {
		for _, script := range scripts {
			if err := hold(ctx, tx, r.botID, script); err != nil {
				return err
			}
			held = append(held, script.Path)
		}
		return saveRemote(ctx, tx, r.botID, remote)
	})
	return held, err
}

// chosen applies the owner's choices to a profile.
func chosen(profile *pb.BotProfile, request *pb.CloneBotRequest) *pb.BotProfile {
	profile.Name = cmp.Or(strings.TrimSpace(request.GetName()), profile.GetName())
	profile.Permissions = cmp.Or(request.GetPermissions(), pb.Permissions_PERMISSIONS_ASK)
	if harness := request.GetHarness(); harness != "" && harness != profile.GetHarness() {
		profile.Harness, profile.Model, profile.ReasoningEffort = harness, "", ""
	}
	return profile
}

func (r *repository) readSource(ctx context.Context, remote git.Remote) (from source, err error) {
	isOurs := r.tree[bot.FileName].IsFile()
	from.files = map[string]git.File{}
	var entries []git.Entry
	for name, entry := range r.tree {
		place := name
		if !isOurs {
			place = aachatPlace(name, r.tree)
		}
		if entry.IsFile() && (isKept(place) || isHeld(place) || !isOurs && slices.Contains(aachatProfileFiles, name)) {
			from.files[name], entries = git.File{Path: place, Entry: entry}, append(entries, entry)
		}
	}
	contents, err := r.Contents(ctx, maxFile, maxTotal, entries...)
	if err != nil {
		return from, err
	}
	for name, file := range from.files {
		if file.Content = contents[file.ID]; file.Content == nil {
			return from, fault.Invalid(codeCloneUnusable,
				"%s is too large: a bot's files may have %d MiB each and %d MiB in all.", name, maxFile>>20, maxTotal>>20)
		}
		from.files[name] = file
	}
	if !isOurs {
		return from, from.readAachatProfile(remote)
	}
	if from.profile, err = bot.ParseProfile(from.files[bot.FileName].Content); err != nil {
		return from, fault.Invalid(codeCloneUnusable, "The repository's profile cannot be used: %v.", err)
	}
	return from, nil
}

// checkOut writes the kept files, stages those that have moved, and gives the ones that must wait for the owner.
func (r *repository) checkOut(ctx context.Context, from source) (scripts []git.File, err error) {
	absent := slices.DeleteFunc(slices.Collect(maps.Keys(r.tree)), func(name string) bool {
		place := from.files[name].Path
		return isKept(place) || isHeld(place) || name == identityFile
	})
	if err := r.FillIndex(ctx, r.head, absent); err != nil {
		return nil, fault.Invalid(codeCloneUnusable, "The repository has a file that git refuses to check out.")
	}
	for _, name := range slices.Sorted(maps.Keys(from.files)) {
		switch file := from.files[name]; {
		case isHeld(file.Path):
			if file, err = asText(file); err != nil {
				return nil, err
			}
			scripts = append(scripts, file)
		case isKept(file.Path) && name != bot.FileName:
			if err := r.write(file); err != nil {
				return nil, err
			}
			if file.Path != name {
				r.stage(git.File{Path: name})
				r.stage(file)
			}
		}
	}
	return scripts, nil
}
