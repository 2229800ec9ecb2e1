// Package admission has the ways into a room and out of it for an account: opening one, codes and tickets, leaving,
// eviction and bans.
package admission

import (
	"cmp"
	"context"
	"time"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/throttle"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/host"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/request"
	"bellteam/roomd/internal/room"
)

const maxOpenRooms = 50

// Admissions lets accounts in and out.
type Admissions struct {
	Log       *changelog.Log
	Rooms     *room.Store
	Approvals request.Approvals
	// GuestURL is where guests reach their listener.
	GuestURL string

	guesses throttle.Window
}

func New(rooms *room.Store, approvals request.Approvals, guestURL string) *Admissions {
	return &Admissions{
		Log: rooms.Log, Rooms: rooms, Approvals: approvals, GuestURL: guestURL,
		guesses: throttle.Window{Limit: 10, Span: 10 * time.Minute, Reason: "You have tried too many codes that are not valid."},
	}
}

func newMemberID(parts ...string) string { return untrusted.GuestPrefix + rpc.DeriveID(parts...)[:8] }

// Open makes a room of an account's own from an expanded manifest, with the creator in it. It gives the room's first code.
func (s *Admissions) Open(ctx context.Context, m *gp.Manifest, creator *member.Member) (r *room.Room, code *Code, err error) {
	r = room.New("qs-"+rpc.DeriveID("room", rpc.RequestID(ctx)), room.KindGuest)
	r.Manifest, r.OpenedAt = m, time.Now().UnixMilli()
	r.CreatorAccountID, r.CreatorMemberID = creator.AccountID, newMemberID("creator", r.ID)
	creator.RoomID, creator.ID, creator.Role = r.ID, r.CreatorMemberID, m.GetCreatorRole()
	creator.State, creator.JoinedAt, creator.SeenAt = member.Active, r.OpenedAt, r.OpenedAt

	// Bots read room.json's name and purpose as the owner's words, so the guest's stay in the manifest.
	profile := &pb.RoomProfile{Name: creator.Label + " (guest)"}
	if m.GetHost() != nil {
		if r.HostID, err = host.Choose(ctx, s.Log, s.Rooms.Directory, m.GetHost().GetModel()); err != nil {
			return nil, nil, err
		}
		profile.MemberIds = []string{r.HostID}
	}
	err = s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		var isNew bool
		if code, isNew, err = newCode(ctx, tx, r.ID, m.GetDefaultRole(), true); err != nil || !isNew {
			return err
		}
		if err := checkAllowance(ctx, tx, r); err != nil {
			return err
		}
		return cmp.Or(r.Save(ctx, tx), creator.Save(ctx, tx))
	})
	if err == nil {
		_, err = s.Rooms.Create(ctx, r.ID, profile)
	}
	return r, code, err
}

func checkAllowance(ctx context.Context, tx *changelog.Tx, r *room.Room) error {
	open, err := room.OpenedByGuests(ctx, tx, r.CreatorAccountID)
	switch {
	case err != nil:
		return err
	case len(open) >= maxOpenRooms:
		return fault.Conflict("ROOM_LIMIT",
			"You have %d rooms open, which is the limit. A room closes when its last guest leaves.", maxOpenRooms)
	case r.HostID != "":
		return host.CheckAllowance(open)
	}
	return nil
}

// Offer gives an account a ticket for what a code offers, and the room that this is in.
func (s *Admissions) Offer(ctx context.Context, accountID, typedCode string) (r *room.Room, ticket *Ticket, err error) {
	if err := s.guesses.Take(accountID); err != nil {
		return nil, nil, err
	}
	err = s.Log.Write(ctx, func(tx *changelog.Tx) error {
		code, err := findCode(ctx, tx, typedCode)
		if err != nil {
			return err
		}
		s.guesses.Forgive(accountID)
		if r, _, err = s.admit(ctx, tx, code.RoomID, accountID); err == nil {
			ticket, err = grant(ctx, tx, accountID, code)
		}
		return err
	})
	return r, ticket, err
}

// admit checks that an account may join now. In a full room it gives the guest that is to make way.
func (s *Admissions) admit(ctx context.Context, tx *changelog.Tx, roomID, accountID string) (*room.Room, *member.Member, error) {
	r, err := s.Rooms.GetForGuest(ctx, tx, roomID)
	if err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(refuseBanned(ctx, tx, r, accountID), r.RequireWritable()); err != nil {
		return nil, nil, err
	}
	stale, err := vacancy(ctx, tx, r)
	return r, stale, err
}

// vacancy fails for a full room, unless it has a stale guest, which it then gives.
func vacancy(ctx context.Context, db sqlite.Querier, r *room.Room) (*member.Member, error) {
	if guests, err := member.CountGuests(ctx, db, r.ID); err != nil || guests < r.MaxGuests() {
		return nil, err
	}
	stale, err := member.Stalest(ctx, db, r.ID)
	if err == nil && stale == nil {
		err = fault.Conflict("ROOM_FULL", "This room is full: it holds %d guests.", r.MaxGuests())
	}
	return stale, err
}

// Join uses up a ticket for the calling account, and sets the new member's id and room.
func (s *Admissions) Join(ctx context.Context, joiner *member.Member, token string) error {
	joiner.ID = newMemberID("member", rpc.RequestID(ctx))
	return s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if _, err := account.Caller(ctx, tx); err != nil {
			return err
		}
		if joiner.RoomID, err = member.RoomOf(ctx, tx, joiner.AccountID, joiner.ID); err != nil || joiner.RoomID != "" {
			return err // The request is a repeat.
		}
		ticket, err := redeem(ctx, tx, joiner.AccountID, token)
		if err != nil {
			return err
		}
		r, stale, err := s.admit(ctx, tx, ticket.RoomID, joiner.AccountID)
		if err == nil && stale != nil {
			err = depart(ctx, tx, r, stale, member.TimedOut)
		}
		if err != nil {
			return err
		}
		if namesake, err := member.Guest(ctx, tx, r.ID, joiner.ID); err != nil || namesake != nil {
			return cmp.Or[error](err, fault.Unavailable("MEMBER_ID_TAKEN",
				"By chance the new seat's id is taken. Call bellman_confirm again."))
		}
		joiner.RoomID, joiner.Role = r.ID, ticket.Role
		if err := member.Join(ctx, tx, joiner, ticket.History); err != nil {
			return err
		}
		guests, err := member.CountGuests(ctx, tx, r.ID)
		if err == nil && guests >= r.MaxGuests() {
			_, err = deleteCodes(ctx, tx, r.ID, "")
		}
		return err
	})
}

// ChangeTeams runs a change of the teams or the bans, and brings the memberships in step with it.
func (s *Admissions) ChangeTeams(ctx context.Context, change func(*changelog.Tx) error) error {
	var leftRoomIDs []string
	err := s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if err = change(tx); err == nil {
			leftRoomIDs, err = member.SyncTeams(ctx, tx)
		}
		return err
	})
	for _, roomID := range leftRoomIDs {
		s.Approvals.Refresh(ctx, roomID)
	}
	return err
}
