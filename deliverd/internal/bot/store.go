package bot

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/notice"
	"bellteam/deliverd/internal/reach"
	"bellteam/internal/content/naming"
	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
)

// CodeNotFound is the fault for a bot that is not there, or is in the trash.
const CodeNotFound = "BOT_NOT_FOUND"

const ChangeKind = pb.ChangeKind_CHANGE_KIND_BOTS

type Store struct {
	Root layout.Root
	Log  *changelog.Log
	// DefaultPermissions are those of a bot that is created or imported without a choice.
	DefaultPermissions pb.Permissions

	files userfile.Cache[*pb.Bot]
	// editing is held from reading a bot's folder to writing it, and is taken before a transaction.
	editing sync.Mutex
	// versioning is read-locked from before a file is written until its edit is saved. It is taken after editing.
	versioning sync.RWMutex
}

func notFound(reference string) error {
	return fault.NotFound(CodeNotFound,
		"There is no bot %.100q. The list of bots (list_bots, or `bellteam bots`) has their ids and names.", reference)
}

// Get gives a bot without its avatar, which can be megabytes.
func (s *Store) Get(ctx context.Context, id string) (*pb.Bot, error) {
	if !isID(id) {
		return nil, notFound(id)
	}
	permissions, assignment, deleted := leastPermissions, "", false
	grants, stored := new(pb.Grants), new(pb.Bot)
	err := s.Log.QueryRowContext(ctx,
		`SELECT permissions, assignment, edits_user_rules, fallbacks, deleted_at IS NOT NULL FROM bots WHERE id = ?`, id).
		Scan(&permissions, &assignment, &grants.UserRules, sqlite.Proto{Message: stored}, &deleted)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	if deleted {
		return nil, notFound(id)
	}
	bot, err := s.files.Get(filepath.Join(s.Root.Bot(id), FileName), func() (*pb.Bot, error) { return s.load(ctx, id) })
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, notFound(id)
	} else if err != nil {
		return nil, err
	}
	bot = proto.CloneOf(bot)
	bot.Profile.Permissions, bot.Assignment, bot.Grants = s.parsePermissions(permissions), assignment, grants
	bot.Fallbacks = stored.GetFallbacks()
	bot.Access, err = reach.Load(ctx, s.Log, s.Root, id)
	return bot, err
}

func (s *Store) load(ctx context.Context, id string) (*pb.Bot, error) {
	profile, _, err := readFile(s.Root.Bot(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	notice.Report(ctx, s.Log, "file/bots/"+id, err)
	if err != nil {
		return nil, err
	}
	bot := &pb.Bot{
		Id: id, DisplayName: displayName(profile), Profile: profile,
		AvatarVersion: picture.AvatarVersion(profile.GetAvatar()), Session: id, Folder: s.Root.Bot(id),
	}
	profile.Avatar = ""
	return bot, nil
}

// Name gives a bot's name, or else its id. Unlike Get, it can be used in a transaction.
func (s *Store) Name(id string) string {
	if profile, _, err := readFile(s.Root.Bot(id)); err == nil {
		return profile.GetName()
	}
	return id
}

// Avatar gives the data URL that Get leaves out.
func (s *Store) Avatar(bot *pb.Bot) (string, error) {
	if bot.GetAvatarVersion() == "" {
		return "", nil
	}
	profile, _, err := readFile(bot.GetFolder())
	return profile.GetAvatar(), err
}

// List gives the bots by id, except those whose file is broken: a notice tells of each of these.
func (s *Store) List(ctx context.Context) ([]*pb.Bot, error) {
	entries, err := os.ReadDir(s.Root.Path("bots"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var bots []*pb.Bot
	for _, entry := range entries {
		switch bot, err := s.Get(ctx, entry.Name()); {
		case err == nil:
			bots = append(bots, bot)
		case !fault.Is(err, CodeNotFound) && !fault.Is(err, CodeFileInvalid):
			return nil, err
		}
	}
	return bots, nil
}

// Find resolves an id, a name or a display name.
func (s *Store) Find(ctx context.Context, reference string) (*pb.Bot, error) {
	reference = strings.TrimSpace(reference)
	if bot, err := s.Get(ctx, reference); !fault.Is(err, CodeNotFound) {
		return bot, err
	}
	// The id of a bot in the trash does not pass to a bot that has it as its name.
	var inTrash bool
	err := s.Log.QueryRowContext(ctx, `SELECT count(*) FROM bots WHERE id = ? AND deleted_at IS NOT NULL`, reference).Scan(&inTrash)
	if err != nil || inTrash {
		return nil, cmp.Or(err, notFound(reference))
	}
	bots, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	namesOf := func(bot *pb.Bot) []string { return []string{bot.GetProfile().GetName(), bot.GetDisplayName()} }
	var found *pb.Bot
	var candidates []string
	for _, bot := range naming.Matches(bots, reference, namesOf) {
		found, candidates = bot, append(candidates, bot.GetId()+" ("+bot.GetDisplayName()+")")
	}
	switch len(candidates) {
	case 0:
		return nil, notFound(reference)
	case 1:
		return found, nil
	default:
		return nil, fault.Invalid("BOT_TARGET_AMBIGUOUS",
			"Several bots are called %q. Use the id of one: %s. list_bots has their roles.",
			reference, strings.Join(candidates, ", "))
	}
}
