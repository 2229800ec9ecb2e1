package room

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/layout"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
)

// CodeNotFound is the fault for a room that is not there, or is in the trash.
const CodeNotFound = "ROOM_NOT_FOUND"

// Store reads and changes the rooms.
type Store struct {
	Root      layout.Root
	Log       *changelog.Log
	Directory directory.Client
	Notices   *directory.Notices

	files userfile.Cache[*pb.Room]
	// folder tells when rooms/ has changed.
	folder userfile.Cache[struct{}]
	// editing is held from reading a room's folder to writing it, and is taken before a transaction.
	editing sync.Mutex
}

func notFound(id string) error {
	return fault.NotFound(CodeNotFound, "There is no room %.100q. The list of rooms (list_rooms) has their ids.", id)
}

// IsUnusable tells the faults of a room that is gone or set aside.
func IsUnusable(err error) bool { return fault.Is(err, CodeNotFound) || fault.Is(err, codeFileInvalid) }

func fileTopic(id string) string { return "file/rooms/" + id }

// Get gives a room, whoever asks. Enter also checks the caller.
func (s *Store) Get(ctx context.Context, id string) (*Room, error) { return s.GetIn(ctx, s.Log, id) }

// GetIn is Get within a transaction.
func (s *Store) GetIn(ctx context.Context, db sqlite.Querier, id string) (*Room, error) {
	r, err := Load(ctx, db, id)
	if err == nil {
		err = s.addProfile(r)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (s *Store) addProfile(r *Room) error {
	if r.isDeleted || !layout.IsID(r.ID) {
		return notFound(r.ID)
	}
	file, err := s.files.Get(filepath.Join(s.Root.Room(r.ID), fileName), func() (*pb.Room, error) { return s.loadFile(r.ID) })
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return notFound(r.ID)
	} else if err != nil {
		return err
	}
	r.Profile, r.AvatarVersion = proto.CloneOf(file.GetProfile()), file.GetAvatarVersion()
	if r.Kind == KindStream { // Not even an edit of room.json lets a bot in.
		r.Profile.MemberIds, r.Profile.RepresentativeId = nil, ""
	}
	return nil
}

func (s *Store) loadFile(id string) (*pb.Room, error) {
	profile, _, err := readFile(s.Root.Room(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s.Notices.Report(fileTopic(id), err)
	if err != nil {
		return nil, err
	}
	file := &pb.Room{Profile: profile, AvatarVersion: picture.AvatarVersion(profile.GetAvatar())}
	profile.Avatar = ""
	return file, nil
}

// Avatar gives the data URL that a Room leaves out.
func (s *Store) Avatar(r *Room) (string, error) {
	if r.AvatarVersion == "" {
		return "", nil
	}
	profile, _, err := readFile(s.Root.Room(r.ID))
	return profile.GetAvatar(), err
}

// List gives a team's rooms, or all for "", by id. It leaves out those whose file is broken: a notice tells of each.
func (s *Store) List(ctx context.Context, teamID string) (rooms []*Room, err error) {
	path := s.Root.Path("rooms")
	_, err = s.folder.Get(path, func() (struct{}, error) { return struct{}{}, s.adoptFolders(ctx, path) })
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // A full disk must not hide the other rooms.
		slog.Warn("look for new folders in rooms/", "error", err)
		s.folder.Forget(path)
	}
	rows, err := read(ctx, s.Log, `deleted_at IS NULL AND ? IN ('', team_id) ORDER BY id`, teamID)
	for _, r := range rows {
		if err := s.addProfile(r); err == nil {
			rooms = append(rooms, r)
		} else if !IsUnusable(err) {
			return nil, err
		}
	}
	return rooms, err
}

// adoptFolders gives a row to each room whose folder was imported, or put there by hand.
func (s *Store) adoptFolders(ctx context.Context, path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		for _, entry := range entries {
			if err := addRow(ctx, tx, entry.Name()); err != nil {
				return err
			}
		}
		return nil
	})
}

func addRow(ctx context.Context, tx *changelog.Tx, id string) error {
	_, err := tx.ExecContext(ctx, `INSERT OR IGNORE INTO rooms (id) VALUES (?)`, id)
	return err
}
