// Package owner keeps the owner's profile and the user rules.
package owner

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"bellteam/deliverd/internal/notice"
	"bellteam/internal/content/merge"
	"bellteam/internal/content/picture"
	"bellteam/internal/settings"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	"bellteam/internal/timeline/speaker"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

// ID is the owner's id as a sender or a target.
const ID = speaker.Owner

// Service serves OwnerService.
type Service struct {
	log         *changelog.Log
	profilePath string
	rulesPath   string
	profiles    userfile.Cache[*pb.Owner]
	zones       userfile.Cache[*time.Location]
	rules       userfile.Cache[string]
	// editing is held from reading a file to writing it.
	editing sync.Mutex
}

// New makes the owner's folder if need be.
func New(root layout.Root, log *changelog.Log) (*Service, error) {
	s := &Service{log: log, profilePath: root.Path("owner", "profile.json"), rulesPath: root.Path("owner", "user-rules.md")}
	return s, os.MkdirAll(root.Path("owner"), 0o700)
}

// Get gives the owner without the avatar. The result is shared, and must not be modified.
func (s *Service) Get(ctx context.Context) (*pb.Owner, error) {
	load := func() (*pb.Owner, error) {
		profile, _, err := readFile(s.profilePath)
		if err != nil {
			return nil, err
		}
		owner := describe(profile)
		profile.Avatar = ""
		return owner, nil
	}
	return readReporting(ctx, s, &s.profiles, s.profilePath, load)
}

// readReporting reads one of the owner's files through its cache, with a notice while it is broken.
// A missing file is loaded too, for its default.
func readReporting[T any](ctx context.Context, s *Service, cache *userfile.Cache[T], path string, load func() (T, error)) (T, error) {
	value, err := cache.Get(path, func() (T, error) {
		value, err := load()
		notice.Report(ctx, s.log, "file/"+path, err)
		return value, err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return load()
	}
	return value, err
}

// Identity is how the owner is named in a message. A broken profile does not stop a message.
func (s *Service) Identity(ctx context.Context) *pb.Identity {
	owner, _ := s.Get(ctx)
	return &pb.Identity{Id: ID, Name: cmp.Or(owner.GetDetails().GetName(), defaultName)}
}

// Location gives the owner's time zone, and the API's default one while that is not known. It posts no
// notice, so it may be called within a transaction.
func (s *Service) Location() *time.Location {
	zone, err := s.zones.Get(s.profilePath, func() (*time.Location, error) {
		profile, _, _ := readFile(s.profilePath)
		return time.LoadLocation(cmp.Or(profile.GetTimezone(), settings.DefaultTimeZone))
	})
	if err != nil {
		zone, _ = time.LoadLocation(settings.DefaultTimeZone) // The zone data is built in.
	}
	return zone
}

func describe(profile *pb.OwnerProfile) *pb.Owner {
	return &pb.Owner{Schema: fileSchema, Details: profile, AvatarVersion: picture.AvatarVersion(profile.GetAvatar())}
}

func (s *Service) GetOwner(ctx context.Context, request *pb.GetOwnerRequest) (*pb.GetOwnerResponse, error) {
	owner, err := s.Get(ctx)
	if err != nil || request.GetOmitAvatar() || owner.GetAvatarVersion() == "" {
		return &pb.GetOwnerResponse{Owner: proto.CloneOf(owner)}, err
	}
	profile, _, err := readFile(s.profilePath)
	return &pb.GetOwnerResponse{Owner: describe(profile)}, err
}

func (s *Service) UpdateOwner(ctx context.Context, request *pb.UpdateOwnerRequest) (*pb.UpdateOwnerResponse, error) {
	s.editing.Lock()
	defer s.editing.Unlock()
	profile, other, err := readFile(s.profilePath)
	if err != nil {
		return nil, err
	}
	if err := merge.Rebase(request.GetDetails(), profile, request.GetEditBase(), request.GetUpdateMask()); err != nil {
		return nil, err
	}
	wire.Apply(profile, request.GetDetails(), request.GetUpdateMask())
	if err := cmp.Or(tidy(profile), picture.CheckAvatar(request.GetDetails().GetAvatar(), "OWNER_AVATAR_INVALID")); err != nil {
		return nil, err
	}
	if err := writeFile(s.profilePath, profile, other); err != nil {
		return nil, s.log.Explain(err)
	}
	return &pb.UpdateOwnerResponse{Owner: describe(profile)}, s.log.Changed(ctx, pb.ChangeKind_CHANGE_KIND_OWNER, "")
}

func (s *Service) GetOwnerAvatar(context.Context, *pb.GetOwnerAvatarRequest) (*pb.GetOwnerAvatarResponse, error) {
	profile, _, err := readFile(s.profilePath)
	if err != nil {
		return nil, err
	}
	avatar, err := picture.Avatar(profile.GetAvatar())
	return &pb.GetOwnerAvatarResponse{Avatar: avatar}, err
}
