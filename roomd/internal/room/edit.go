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
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/userfile"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/event"
)

var errArchived = fault.Conflict("ROOM_ARCHIVED",
	"The room is archived, and can only be read. The owner or its representative can set its status back to active.")

// Create makes a room's folder, unless it has one already: then the request is a repeat. A room of any kind but
// KindOwner must have its row first.
func (s *Store) Create(ctx context.Context, id string, profile *pb.RoomProfile) (*Room, error) {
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
	return cmp.Or(writeFile(dir, profile, nil), userfile.SyncDir(filepath.Dir(dir)))
}

// Edit saves what change makes of a room's profile, if that is sound.
func (s *Store) Edit(ctx context.Context, id string, change func(*pb.RoomProfile) error) (*Room, error) {
	return s.edit(ctx, id, change, true)
}

// EditUnlessArchived is Edit for a change that someone has asked for. Of an archived room it allows
// only one that ends the archiving, or that changes nothing and so may be a repeat.
func (s *Store) EditUnlessArchived(ctx context.Context, id string, change func(*pb.RoomProfile) error) (*Room, error) {
	return s.edit(ctx, id, change, false)
}

func (s *Store) edit(ctx context.Context, id string, change func(*pb.RoomProfile) error, archivedToo bool) (*Room, error) {
	s.editing.Lock()
	defer s.editing.Unlock()
	r, err := s.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	before, other, err := readFile(s.Root.Room(id))
	if err != nil {
		return nil, err
	}
	r.dropStreamBots(before)
	after := proto.CloneOf(before)
	if err := change(after); err != nil {
		return nil, err
	}
	addsBot := slices.ContainsFunc(after.GetMemberIds(), func(botID string) bool { return !r.HasBot(botID) })
	switch {
	case !archivedToo && r.IsArchived() && tidyWord(after.GetStatus()) == archived && !proto.Equal(before, after):
		return nil, errArchived
	case addsBot && r.Kind == KindStream:
		return nil, ErrPeopleOnly
	case addsBot && r.IsGuestRoom() && rpc.PrincipalOf(ctx).IsBot():
		return nil, errGuestsRoom
	}
	if err := s.check(ctx, before, after); err != nil {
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
	typed := slices.Clone(after.GetMemberIds())
	if err := tidy(after); err != nil {
		return err
	}
	for i, id := range after.GetMemberIds() {
		if slices.Contains(before.GetMemberIds(), id) {
			continue
		}
		if _, err := s.Directory.Bot(ctx, id); fault.Is(err, directory.CodeBotNotFound) {
			return fault.Invalid(codeMembersInvalid,
				"There is no bot %.100q. The list of bots (list_bots, or `bellteam bots`) has the ids for memberIds.", typed[i])
		} else if err != nil {
			return err
		}
	}
	if after.GetAvatar() == before.GetAvatar() {
		return nil
	}
	return picture.CheckAvatar(after.GetAvatar(), "ROOM_AVATAR_INVALID")
}

func (s *Store) announce(ctx context.Context, id string) (*Room, error) {
	r, err := s.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return r, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(event.ChangeKind, id)
		return cmp.Or(addRow(ctx, tx, id), r.SyncBots(ctx, tx))
	})
}
