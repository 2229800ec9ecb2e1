package room

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/resident"
)

// CodeNotFound is the fault for a room that is not there, or is in the trash.
const CodeNotFound = "ROOM_NOT_FOUND"

// Store reads and changes the rooms.
type Store struct {
	Root      layout.Root
	Log       *changelog.Log
	Residents resident.Directory
	Notices   *resident.Notices

	files userfile.Cache[*pb.Room]
	// editing is held from reading a room's folder to writing it, and is taken before a transaction.
	editing sync.Mutex
}

func notFound(id string) error {
	return fault.NotFound(CodeNotFound, "There is no room %.100q. The list of rooms (list_rooms) has their ids.", id)
}

func fileTopic(id string) string { return "file/rooms/" + id }

// Get gives a room without its avatar, which can be megabytes.
func (s *Store) Get(ctx context.Context, id string) (*pb.Room, error) {
	if !layout.IsID(id) {
		return nil, notFound(id)
	}
	if deleted, err := s.bin().Has(ctx, id); err != nil {
		return nil, err
	} else if deleted {
		return nil, notFound(id)
	}
	room, err := s.files.Get(filepath.Join(s.Root.Room(id), fileName), func() (*pb.Room, error) { return s.load(id) })
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, notFound(id)
	}
	if err != nil {
		return nil, err
	}
	room = proto.CloneOf(room)
	isStream, err := s.isStream(ctx, id)
	if isStream {
		// Not even an edit of room.json lets a bot in.
		room.Profile.MemberIds, room.Profile.RepresentativeId = nil, ""
	}
	return room, err
}

func (s *Store) load(id string) (*pb.Room, error) {
	profile, _, err := readFile(s.Root.Room(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.Notices.Report(fileTopic(id), err)
	if err != nil {
		return nil, err
	}
	room := &pb.Room{Id: id, Profile: profile, AvatarVersion: picture.AvatarVersion(profile.GetAvatar())}
	profile.Avatar = ""
	return room, nil
}

// AddAvatar fills in the data URL that Get leaves out.
func (s *Store) AddAvatar(room *pb.Room) error {
	if room.GetAvatarVersion() == "" {
		return nil
	}
	profile, _, err := readFile(s.Root.Room(room.GetId()))
	room.Profile.Avatar = profile.GetAvatar()
	return err
}

// List gives the rooms by id, but for those whose file is broken: a notice tells of each of these.
func (s *Store) List(ctx context.Context) ([]*pb.Room, error) {
	entries, err := os.ReadDir(s.Root.Path("rooms"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var rooms []*pb.Room
	for _, entry := range entries {
		switch room, err := s.Get(ctx, entry.Name()); {
		case err == nil:
			rooms = append(rooms, room)
		case !IsUnusable(err):
			return nil, err
		}
	}
	return rooms, nil
}

// IsUnusable tells the faults of a room that is gone or set aside.
func IsUnusable(err error) bool { return fault.Is(err, CodeNotFound) || fault.Is(err, CodeFileInvalid) }
