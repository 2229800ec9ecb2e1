package room

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/proto"

	"bellteam/internal/content/picture"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/resident"
)

// Create makes a room, unless there is one with this id already: then the request is a repeat.
func (s *Store) Create(ctx context.Context, id string, profile *pb.RoomProfile) (*pb.Room, error) {
	s.editing.Lock()
	defer s.editing.Unlock()
	if _, err := s.Get(ctx, id); fault.Is(err, CodeNotFound) {
		if err := s.check(ctx, nil, profile); err != nil {
			return nil, err
		}
		if err := makeFolder(s.Root.Room(id), profile); err != nil {
			return nil, s.Log.Explain(err)
		}
	}
	return s.announce(ctx, id)
}

func makeFolder(dir string, profile *pb.RoomProfile) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := writeFile(dir, profile, nil); err != nil {
		return err
	}
	return userfile.SyncDir(filepath.Dir(dir))
}

// Edit saves what change makes of a room's profile, if that is sound.
func (s *Store) Edit(ctx context.Context, id string, change func(*pb.RoomProfile)) (*pb.Room, error) {
	s.editing.Lock()
	defer s.editing.Unlock()
	if _, err := s.Get(ctx, id); err != nil {
		return nil, err
	}
	before, other, err := readFile(s.Root.Room(id))
	if err != nil {
		return nil, err
	}
	after := proto.CloneOf(before)
	if change(after); len(after.GetMemberIds()) > 0 {
		if err := s.RefuseStream(ctx, id, ErrPeopleOnly); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(keepBotsOut(ctx, id, before, after), s.check(ctx, before, after)); err != nil {
		return nil, err
	}
	if !proto.Equal(before, after) {
		if err := writeFile(s.Root.Room(id), after, other); err != nil {
			return nil, s.Log.Explain(err)
		}
	}
	return s.announce(ctx, id)
}

// check tidies a profile, and looks into what is new in it.
func (s *Store) check(ctx context.Context, before, after *pb.RoomProfile) error {
	if err := tidy(after); err != nil {
		return err
	}
	for _, id := range after.GetMemberIds() {
		if slices.Contains(before.GetMemberIds(), id) {
			continue
		}
		if _, err := s.Residents.Bot(ctx, id); fault.Is(err, resident.CodeBotNotFound) {
			return fault.Invalid(codeMembersInvalid, "There is no bot with the id %.100q. memberIds takes ids, not names.", id)
		} else if err != nil {
			return err
		}
	}
	if after.GetAvatar() == before.GetAvatar() {
		return nil
	}
	return picture.CheckAvatar(after.GetAvatar(), "ROOM_AVATAR_INVALID")
}

func (s *Store) announce(ctx context.Context, id string) (*pb.Room, error) {
	room, err := s.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return room, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(event.ChangeKind, id)
		return event.NoteMembers(ctx, tx, room)
	})
}
