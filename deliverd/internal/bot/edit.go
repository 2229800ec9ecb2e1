package bot

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"bellteam/internal/content/merge"
	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/userfile"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const codeAvatarInvalid = "BOT_AVATAR_INVALID"

// subfolders are in every new bot's folder.
var subfolders = []string{"docs", "environment", "assets/character-sheet", "memory"}

// Editor creates bots and changes their profiles.
type Editor struct {
	*Store
	// CheckModel checks a profile that is about to be saved against what the CLIs offer, and may take seconds.
	// was is nil for a new bot.
	CheckModel func(ctx context.Context, was, is *pb.BotProfile) error
}

// NewID gives the id of the bot that a request creates.
func NewID(ctx context.Context) string { return "bot-" + rpc.DeriveID("bot", rpc.RequestID(ctx))[:8] }

// Create makes a bot, unless there is one with this id already: then the request is a repeat.
func (s Editor) Create(ctx context.Context, id string, profile *pb.BotProfile) (*pb.Bot, error) {
	hasColor := profile.GetColor() != ""
	fillDefaults(profile)
	if err := cmp.Or(tidy(profile), picture.CheckAvatar(profile.GetAvatar(), codeAvatarInvalid)); err != nil {
		return nil, err
	}
	profile.Permissions = cmp.Or(profile.GetPermissions(), s.DefaultPermissions)
	if err := s.CheckModel(ctx, nil, profile); err != nil {
		return nil, err
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	if _, err := s.Get(ctx, id); fault.Is(err, CodeNotFound) {
		if err := s.checkNameIsFree(ctx, id, profile); err != nil {
			return nil, err
		}
		if !hasColor {
			if err := s.VaryColor(ctx, profile); err != nil {
				return nil, err
			}
		}
		if err := s.makeFolder(ctx, id, profile); err != nil {
			return nil, s.Log.Explain(err)
		}
	}
	return s.announce(ctx, id)
}

// makeFolder writes bot.json last, since that is what makes a folder a bot.
func (s *Store) makeFolder(ctx context.Context, id string, profile *pb.BotProfile) error {
	if err := s.setPermissions(ctx, id, profile.GetPermissions()); err != nil {
		return err
	}
	dir := s.Root.Bot(id)
	for _, name := range subfolders {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o700); err != nil {
			return err
		}
	}
	if err := s.saveProfile(ctx, id, profile, nil); err != nil {
		return err
	}
	return userfile.SyncDir(filepath.Dir(dir))
}

// Update changes the fields that mask names, and gives the bot as it was and as it is. from may be nil.
func (s Editor) Update(
	ctx context.Context, id string, changes *pb.BotProfile, mask *fieldmaskpb.FieldMask, from *pb.EditBase,
) (before, after *pb.Bot, err error) {
	// Before the lock, so that a slow CLI holds up no other edit.
	if err := s.checkUpdate(ctx, id, changes, mask); err != nil {
		return nil, nil, err
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	if before, err = s.Get(ctx, id); err != nil {
		return nil, nil, err
	}
	profile, other, err := readFile(before.GetFolder())
	if err != nil {
		return nil, nil, err
	}
	current := proto.CloneOf(before.GetProfile())
	current.Avatar = profile.GetAvatar()
	if err := merge.Rebase(changes, current, from, mask); err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(apply(profile, changes, mask), picture.CheckAvatar(changes.GetAvatar(), codeAvatarInvalid)); err != nil {
		return nil, nil, err
	}
	// Bots that share a name already, as after an import, can still be edited.
	if displayName(profile) != before.GetDisplayName() {
		if err := s.checkNameIsFree(ctx, id, profile); err != nil {
			return nil, nil, err
		}
	}
	if err := s.saveProfile(ctx, id, profile, other); err != nil {
		return nil, nil, s.Log.Explain(err)
	}
	if profile.GetPermissions() != pb.Permissions_PERMISSIONS_UNSPECIFIED {
		if err := s.setPermissions(ctx, id, profile.GetPermissions()); err != nil {
			return nil, nil, err
		}
	}
	after, err = s.announce(ctx, id)
	return before, after, err
}

func (s Editor) checkUpdate(ctx context.Context, id string, changes *pb.BotProfile, mask *fieldmaskpb.FieldMask) error {
	before, err := s.Get(ctx, id)
	if err != nil {
		return err
	}
	changed := proto.CloneOf(before.GetProfile())
	if err := apply(changed, changes, mask); err != nil {
		return err
	}
	return s.CheckModel(ctx, before.GetProfile(), changed)
}

func apply(profile, changes *pb.BotProfile, mask *fieldmaskpb.FieldMask) error {
	// The old CLI's model and effort would make a new one fail.
	newHarness := strings.TrimSpace(changes.GetHarness())
	if slices.Contains(mask.GetPaths(), "harness") && !strings.EqualFold(newHarness, profile.GetHarness()) {
		profile.Model, profile.ReasoningEffort = "", ""
	}
	wire.Apply(profile, changes, mask)
	return tidy(profile)
}

// Assign gives a bot a task of BellTeam's own, which it cannot edit. An empty one ends that.
func (s *Store) Assign(ctx context.Context, id, assignment string) error {
	return s.Log.Exec(ctx, `INSERT INTO bots (id, permissions, assignment) VALUES (?1, ?2, ?3)
			ON CONFLICT (id) DO UPDATE SET assignment = ?3`, id, leastPermissions, assignment)
}

func (s *Store) announce(ctx context.Context, id string) (*pb.Bot, error) {
	if err := s.Log.Changed(ctx, ChangeKind, id); err != nil {
		return nil, err
	}
	return s.Get(ctx, id)
}
