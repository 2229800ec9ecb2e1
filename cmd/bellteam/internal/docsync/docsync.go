// Package docsync is `bellteam docs sync`: a mirror of each room's documents, on any machine that
// can reach the server.
package docsync

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"

	"bellteam/cmd/bellteam/internal/api"
	"bellteam/internal/content/mirror"
	"bellteam/internal/fault"
	"bellteam/internal/store/layout"
	"bellteam/internal/wait"
	"bellteam/internal/wire"
	pb "bellteam/proto/bellteam/v1"
)

const (
	// idleTimeout is two of the server's heartbeats, after which the connection is taken for dead.
	idleTimeout = 100 * time.Second

	firstRetry   = 100 * time.Millisecond
	longestRetry = 5 * time.Second
)

// Sync is one run of the command.
type Sync struct {
	Dir string
	// Server is the owner's address, or that of the guests' listener.
	Server string
	// Key gives the bearer token, or "". It is asked for each request, since a restart of the server may change it.
	Key func() string
	// Rooms are ids or names. Empty means all.
	Rooms []string
	// Once makes one pass, which fails if a file needs attention.
	Once bool
	// Say takes a line for the person who runs it, from any goroutine.
	Say func(line string)

	mirrors  mirror.Set
	mirrored []string
}

// Run mirrors until ctx ends. Once it has reached the server it outlasts any outage.
func (s *Sync) Run(ctx context.Context) error {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return err
	}
	lock, err := os.Open(s.Dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return fmt.Errorf("another `bellteam docs sync` is at work in %s", s.Dir)
	}
	defer s.mirrors.Close()

	started, pause := false, firstRetry
	for {
		reconnected := started
		err := s.follow(ctx, func(rooms []*pb.DocumentRoom) error {
			chosen, err := s.choose(rooms)
			switch {
			case err != nil && !started:
				return err
			case s.Once:
				return s.passOnce(ctx, chosen)
			case reconnected:
				s.Say("The server is back.")
				s.mirrors.PokeAll()
			}
			s.mirrorRooms(ctx, chosen)
			started, reconnected, pause = true, false, firstRetry
			return nil
		})
		switch class := fault.From(err).Class; {
		case ctx.Err() != nil || errors.Is(err, errDone):
			return nil
		case !started || class == codes.Unauthenticated || class == codes.PermissionDenied:
			return err
		case pause == firstRetry:
			s.Say("The connection is lost. Edits wait in their files until it is back.")
		}
		wait.For(ctx, pause)
		pause = min(2*pause, longestRetry)
	}
}

// follow calls handle with each list of rooms that the server sends, until handle or the connection fails.
func (s *Sync) follow(ctx context.Context, handle func([]*pb.DocumentRoom) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	dead := time.AfterFunc(idleTimeout, cancel)
	defer dead.Stop()
	body, err := s.client().Open(ctx, "/api/documents/changes")
	if err != nil {
		return err
	}
	defer body.Close()
	for lines := bufio.NewReader(body); ; dead.Reset(idleTimeout) {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("follow %s: %w", s.Server, err)
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		now := new(pb.WatchDocumentsResponse)
		if (wire.Decoder{}).Decode(bytes.NewReader(line), now) != nil {
			return fmt.Errorf("%s does not answer as BellTeam does", s.Server)
		}
		if err := handle(now.GetRooms()); err != nil {
			return err
		}
	}
}

// choose gives the rooms to mirror, and an error too if one that was asked for is not there.
func (s *Sync) choose(rooms []*pb.DocumentRoom) (chosen []*pb.DocumentRoom, err error) {
	for _, room := range rooms {
		isWanted := len(s.Rooms) == 0 || slices.Contains(s.Rooms, room.GetId()) || slices.Contains(s.Rooms, room.GetName())
		// A room that was chosen by its name stays when it is renamed.
		if layout.IsID(room.GetId()) && (isWanted || slices.Contains(s.mirrored, room.GetId())) {
			chosen = append(chosen, room)
		}
	}
	for _, wanted := range s.Rooms {
		isWanted := func(room *pb.DocumentRoom) bool { return room.GetId() == wanted || room.GetName() == wanted }
		if !slices.ContainsFunc(chosen, isWanted) {
			err = fmt.Errorf("you are in no room with the id or name %q", wanted)
		}
	}
	return chosen, err
}

func (s *Sync) mirrorRooms(ctx context.Context, rooms []*pb.DocumentRoom) {
	var ids []string
	for _, room := range rooms {
		folder := s.folder(room.GetId())
		ids = append(ids, room.GetId())
		if !slices.Contains(s.mirrored, room.GetId()) {
			s.Say(fmt.Sprintf("%s is mirrored in %s.", room.GetName(), folder.Dir()))
		}
		s.mirrors.Keep(ctx, folder, mirror.Standing{Revision: room.GetRevision(), Archived: room.GetArchived()})
	}
	for _, id := range s.mirrored {
		if dir := s.folder(id).Dir(); !slices.Contains(ids, id) {
			s.mirrors.Stop(dir)
			s.Say(fmt.Sprintf("%s is no longer mirrored: its room is gone, or you have left it.", dir))
		}
	}
	s.mirrored = ids
	if len(ids) == 0 {
		s.Say("You are in no room yet. Each gets a folder as you join it.")
	}
}

// errDone ends follow after a single pass that went well.
var errDone = errors.New("done")

func (s *Sync) passOnce(ctx context.Context, rooms []*pb.DocumentRoom) error {
	result := errDone
	for _, room := range rooms {
		folder := s.folder(room.GetId())
		tell := folder.Tell
		folder.Tell = func(ctx context.Context, trouble mirror.Trouble) error {
			result = errors.New("the files above need attention")
			return tell(ctx, trouble)
		}
		if _, err := folder.Sync(ctx); err != nil {
			return err
		}
		s.Say(fmt.Sprintf("%s is mirrored in %s.", room.GetName(), folder.Dir()))
	}
	return result
}

func (s *Sync) folder(roomID string) *mirror.Folder {
	tell := func(_ context.Context, trouble mirror.Trouble) error {
		trouble.File = filepath.Join(s.Dir, roomID, trouble.File)
		s.Say(trouble.String())
		return nil
	}
	return &mirror.Folder{Base: s.Dir, Path: roomID, RoomID: roomID, Server: s.client(), Tell: tell}
}

func (s *Sync) client() client { return client{&api.Client{Address: s.Server, Token: s.Key}} }
