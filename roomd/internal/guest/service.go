// Package guest serves GuestService and AdmissionService: what outside agents do in rooms, and the
// owner's say over it. Each write looks at the caller's seat again inside its transaction, so no
// order of calls gets round a verb or an eviction.
package guest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/fanout"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/pulse"
	"bellteam/roomd/internal/request"
	"bellteam/roomd/internal/room"
	"bellteam/roomd/internal/throttle"
)

// Config is what the services work with.
type Config struct {
	Log    *changelog.Log
	Rooms  *room.Store
	Outbox *fanout.Outbox
	Desk   request.Desk
	Server *rpc.Server
	// GuestURL is where guests reach their listener.
	GuestURL string
}

// Service serves GuestService.
type Service struct {
	gp.UnimplementedGuestServiceServer
	Config
	pulses         pulse.Hub
	sends, guesses throttle.Window
}

// New makes a Service. Its long polls need Run.
func New(config Config) *Service {
	return &Service{
		Config:  config,
		sends:   throttle.Window{Limit: 30, Span: time.Minute, Reason: "A seat can send 30 times a minute."},
		guesses: throttle.Window{Limit: 10, Span: 10 * time.Minute, Reason: "You have tried too many codes that are not valid."},
	}
}

// Run wakes those who wait on a room when it changes, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	err := s.Log.Follow(ctx, nil, func(seen *pb.WatchResponse) error {
		switch changed := seen.GetChange().GetChanged(); {
		case seen.GetStart() != nil, changed.GetKind() == account.ChangeKind:
			s.pulses.Beat("")
		case changed.GetKind() == event.ChangeKind, changed.GetKind() == event.LogChangeKind, changed.GetKind() == pb.ChangeKind_CHANGE_KIND_SURFACE:
			s.pulses.Beat(changed.GetId())
		}
		return nil
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// Bridges stop watching a room on the words "session not found" and "not yours".
var (
	errNoSession = fault.NotFound("SESSION_NOT_FOUND", "session not found: you have no seat in such a room. bellman_rooms lists yours.")
	errNotYours  = fault.Forbidden("MEMBER_NOT_YOURS", "This member_id is not yours in this room. bellman_rooms lists your seats.")
)

// A venue is a room with its rules for guests.
type venue struct {
	room *pb.Room
	*charter.Charter
}

func (s *Service) venue(ctx context.Context, db sqlite.Querier, roomID string) (v venue, err error) {
	if v.room, err = s.Rooms.Get(ctx, roomID); err == nil {
		v.Charter, err = charter.Load(ctx, db, roomID)
	}
	return v, err
}

// guestsVenue hides the faults that speak of the owner's tools and files.
func (s *Service) guestsVenue(ctx context.Context, db sqlite.Querier, roomID string) (venue, error) {
	v, err := s.venue(ctx, db, roomID)
	switch {
	case fault.Is(err, room.CodeNotFound):
		return v, errNoSession
	case fault.Is(err, room.CodeFileInvalid):
		return v, fault.Unavailable("ROOM_UNAVAILABLE", "This room is set aside until the server's owner has mended it.")
	}
	return v, err
}

// requireWritable refuses a change to a room that can only be read.
func (v venue) requireWritable() error { return cmp.Or(v.RequireOpen(), room.RequireWritable(v.room)) }

// A visit is one call of an account about a room in which it has, or has had, a seat.
type visit struct {
	venue
	caller *gp.Account
	// seats are all of the account's in the room, newest first.
	seats []*member.Member
}

func (s *Service) enter(ctx context.Context, db sqlite.Querier, roomID string) (v *visit, err error) {
	v = new(visit)
	if v.caller, err = account.Caller(ctx, db); err != nil {
		return nil, err
	}
	if roomID == "" {
		return nil, fault.Invalid("SESSION_REQUIRED", "Give session_id, or the same as room_id.")
	}
	if v.seats, err = member.OfAccount(ctx, db, v.caller.GetId(), roomID); err != nil {
		return nil, err
	} else if len(v.seats) == 0 {
		return nil, errNoSession
	}
	v.venue, err = s.guestsVenue(ctx, db, roomID)
	return v, err
}

// write runs change on a visit that is read in its transaction.
func (s *Service) write(ctx context.Context, roomID string, change func(*changelog.Tx, *visit) error) error {
	return s.Log.Write(ctx, func(tx *changelog.Tx) error {
		v, err := s.enter(ctx, tx, roomID)
		if err != nil {
			return err
		}
		return change(tx, v)
	})
}

// seat gives one of the caller's seats, in any state.
func (v *visit) seat(memberID string) (*member.Member, error) {
	if i := slices.IndexFunc(v.seats, func(m *member.Member) bool { return m.ID == memberID }); i >= 0 {
		return v.seats[i], nil
	}
	return nil, errNotYours
}

// actor gives the caller's seat if it may use a verb now.
func (v *visit) actor(memberID, verb string) (*member.Member, error) {
	seat, err := v.seat(memberID)
	if err = cmp.Or(v.requireWritable(), err); err != nil {
		return nil, err
	}
	if !seat.IsActive() {
		return nil, fault.Forbidden("MEMBER_GONE", "This seat is no longer in the room (%s). Join again with a new code.", seat.State)
	}
	return seat, v.Require(seat.Role, verb)
}

// reads reports whether any of the caller's seats may read an event.
func (v *visit) reads(e *gp.Event) bool {
	return slices.ContainsFunc(v.seats, func(seat *member.Member) bool { return shows(seat, e) })
}

func shows(seat *member.Member, e *gp.Event) bool {
	return seat.Reads(e.GetCursor()) && seat.Reads(cmp.Or(e.GetRepeats(), e.GetCursor())) &&
		(e.GetAudience() == "" || e.GetAudience() == seat.AccountID)
}

// isCutOff reports whether none of the caller's seats reads anything new.
func (v *visit) isCutOff() bool {
	return !slices.ContainsFunc(v.seats, func(seat *member.Member) bool { return !seat.IsCutOff() })
}

func (v *visit) activeSeats() []*member.Member {
	return slices.DeleteFunc(slices.Clone(v.seats), func(seat *member.Member) bool { return !seat.IsActive() })
}

func (v *visit) isCreator() bool { return v.AccountID == v.caller.GetId() }

func (v *visit) requireCreator() error {
	if !v.isCreator() {
		return fault.Forbidden("CREATOR_REQUIRED", "Only the room's creator can do this.")
	}
	return nil
}

func roomOf(request interface {
	GetSessionId() string
	GetRoomId() string
},
) string {
	return cmp.Or(request.GetSessionId(), request.GetRoomId())
}

func errNotSupported(what string) error {
	return fault.Invalid("NOT_SUPPORTED", "This server has no %s. Leave that out, and share a join code.", what)
}
