package admission

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/manifest"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/room"
)

const (
	// InvitationLife is how long an invitation to a room or a team lasts.
	InvitationLife = 7 * 24 * time.Hour
	// MaxInvitations is how many can be open in one.
	MaxInvitations = 50
)

// ErrNoInvitation does not tell one that has ended from one that never was.
var ErrNoInvitation = fault.NotFound("INVITATION_NOT_FOUND",
	"This invitation is unknown, used, withdrawn or over 7 days old. Ask for a new one.")

// An Invitation is a link that lets one person into a room or a team. Unlike a join code it is too long to guess,
// and so it can also make the person's account.
type Invitation struct {
	*gp.LinkPreview
	// RoomID is the room, or the team's stream.
	RoomID string
	// ByID is the account that made it, or empty for the owner. UsedBy is the one that has accepted it, if any.
	ByID, UsedBy string
}

// LinkTo gives the page for a room's or a device's code. A browser keeps the fragment to itself, and so out of proxies' logs.
func (s *Admissions) LinkTo(code string) string { return s.GuestURL + "/join#" + code }

type roomInvitation struct {
	id, roomID, role, code, byID, usedBy string
	history                              bool
	expiresAt                            int64
}

// roomInvitations gives those that have not expired, and whose maker is still in the room.
func roomInvitations(ctx context.Context, db sqlite.Querier, condition string, args ...any) ([]*roomInvitation, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (*roomInvitation, error) {
		i := new(roomInvitation)
		return i, rows.Scan(&i.id, &i.roomID, &i.role, &i.code, &i.byID, &i.usedBy, &i.history, &i.expiresAt)
	}, `SELECT id, room_id, role, code, by_id, used_by, history, expires_at FROM room_invitations AS i
		WHERE expires_at > unixepoch('subsec') * 1000 AND (by_id = '' OR EXISTS
			(SELECT 1 FROM members WHERE room_id = i.room_id AND id = i.by_member_id AND state = 'active'))
		AND `+condition+` ORDER BY expires_at`, args...)
}

// FindInvitation gives a room's invitation, used or not, or ErrNoInvitation.
func (s *Admissions) FindInvitation(ctx context.Context, db sqlite.Querier, code string) (*Invitation, error) {
	i, err := sqlite.First(roomInvitations(ctx, db, `code = ?`, code))
	if i == nil {
		return nil, cmp.Or[error](err, ErrNoInvitation)
	}
	r, err := s.Rooms.GetIn(ctx, db, i.roomID)
	if room.IsUnusable(err) {
		return nil, ErrNoInvitation
	} else if err != nil {
		return nil, err
	}
	preview := &gp.LinkPreview{
		Kind:    "room",
		Name:    cmp.Or(r.Manifest.GetRoom(), r.Profile.GetName()),
		Role:    i.role,
		Verbs:   r.Verbs(i.role),
		History: i.history,
	}
	return &Invitation{LinkPreview: preview, RoomID: r.ID, ByID: i.byID, UsedBy: i.usedBy}, r.RequireWritable()
}

// AcceptInvitation lets the calling account into a room. If it is in already, the invitation stays unused.
func (s *Admissions) AcceptInvitation(ctx context.Context, tx *changelog.Tx, code string) error {
	caller, err := account.Caller(ctx, tx)
	if err != nil {
		return err
	}
	i, err := s.FindInvitation(ctx, tx, code)
	if err != nil {
		return err
	}
	held, err := member.OfAccount(ctx, tx, caller.GetId(), i.RoomID)
	hasAsMuch := func(m *member.Member) bool {
		return m.IsActive() && m.Role == i.GetRole() && (m.Range.After == 0 || !i.GetHistory())
	}
	if err != nil || slices.ContainsFunc(held, hasAsMuch) {
		return err
	} else if i.UsedBy != "" {
		return ErrNoInvitation
	}
	joiner := &member.Member{
		ID:           newMemberID("member", rpc.RequestID(ctx)),
		Kind:         member.Account,
		AccountID:    caller.GetId(),
		Label:        caller.GetLabel(),
		Capabilities: []string{member.ReceiveMessages},
	}
	if err := s.seat(ctx, tx, joiner, &Ticket{RoomID: i.RoomID, Role: i.GetRole(), History: i.GetHistory()}); err != nil {
		return err
	}
	return tx.Exec(ctx, `UPDATE room_invitations SET used_by = ? WHERE code = ?`, caller.GetId(), code)
}

// InvitationService serves RoomInvitationService.
type InvitationService struct{ *Admissions }

// inviter gives the caller's membership that may invite. It is empty for the owner.
func inviter(ctx context.Context, db sqlite.Querier, a *room.Access) (memberID string, err error) {
	if a.Kind == room.KindStream {
		return "", room.ErrPeopleOnly
	} else if a.AccountID == "" {
		return "", a.RequireWritable()
	}
	if _, err := account.Person(ctx, db); err != nil {
		return "", err
	}
	for _, m := range a.Memberships {
		if _, err = a.Actor(m.ID, manifest.Invite); err == nil {
			return m.ID, nil
		}
	}
	return "", err
}

// open gives the unused invitations that the caller may see.
func (s InvitationService) open(ctx context.Context, db sqlite.Querier, a *room.Access) (shown []*gp.RoomInvitation, err error) {
	all, err := roomInvitations(ctx, db, `room_id = ? AND used_by = '' AND ? IN ('', by_id)`, a.ID, a.AccountID)
	for _, i := range all {
		shown = append(shown, &gp.RoomInvitation{
			Id:        i.id,
			Role:      i.role,
			History:   i.history,
			Url:       s.LinkTo(i.code),
			ExpiresAt: timestamppb.New(time.UnixMilli(i.expiresAt)),
		})
	}
	return shown, err
}

func (s InvitationService) ListRoomInvitations(
	ctx context.Context, request *gp.ListRoomInvitationsRequest,
) (*gp.ListRoomInvitationsResponse, error) {
	a, err := s.Rooms.Enter(ctx, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	response := &gp.ListRoomInvitationsResponse{AlwaysHistory: a.IsGuestRoom()}
	if a.AccountID != "" && !rpc.PrincipalOf(ctx).IsPerson {
		return response, nil
	}
	if _, refusal := inviter(ctx, s.Log, a); refusal == nil {
		for _, role := range a.GuestRoles() {
			response.Roles = append(response.Roles, &gp.GuestRole{Name: role, Verbs: a.Verbs(role)})
		}
	}
	response.Invitations, err = s.open(ctx, s.Log, a)
	return response, err
}

func (s InvitationService) InviteToRoom(ctx context.Context, request *gp.InviteToRoomRequest) (*gp.InviteToRoomResponse, error) {
	id, response := rpc.DeriveID("invitation", rpc.RequestID(ctx)), new(gp.InviteToRoomResponse)
	return response, s.Rooms.Write(ctx, request.GetRoomId(), func(tx *changelog.Tx, a *room.Access) error {
		memberID, err := inviter(ctx, tx, a)
		if err != nil {
			return err
		}
		role, err := guestRole(a.Room, request.GetRole())
		if err != nil {
			return err
		}
		if _, err := vacancy(ctx, tx, a.Room); err != nil {
			return err
		}
		if err := tx.Exec(ctx, `DELETE FROM room_invitations WHERE expires_at < ?`, s.Log.Believed(time.Now()).UnixMilli()); err != nil {
			return err
		}
		tx.Changed(member.ChangeKind, a.ID)
		err = tx.Exec(ctx, `INSERT OR IGNORE INTO room_invitations (id, room_id, role, history, code, by_id, by_member_id, expires_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, id, a.ID, role, request.GetHistory() || a.IsGuestRoom(), "ROOM-"+rand.Text(),
			a.AccountID, memberID, time.Now().Add(InvitationLife).UnixMilli())
		if err != nil {
			return err
		}
		open, err := s.open(ctx, tx, a)
		if len(open) > MaxInvitations {
			return fault.Conflict("INVITATION_LIMIT", "This room has %d open invitations, which is the limit. Withdraw one.", MaxInvitations)
		}
		at := slices.IndexFunc(open, func(i *gp.RoomInvitation) bool { return i.GetId() == id })
		if at < 0 {
			return cmp.Or[error](err, ErrNoInvitation)
		}
		response.Invitation = open[at]
		return err
	})
}

func (s InvitationService) WithdrawRoomInvitation(
	ctx context.Context, request *gp.WithdrawRoomInvitationRequest,
) (*gp.WithdrawRoomInvitationResponse, error) {
	return new(gp.WithdrawRoomInvitationResponse), s.Rooms.Write(ctx, request.GetRoomId(), func(tx *changelog.Tx, a *room.Access) error {
		tx.Changed(member.ChangeKind, a.ID)
		return tx.Exec(ctx, `DELETE FROM room_invitations WHERE room_id = ? AND id = ? AND ? IN ('', by_id)`,
			a.ID, request.GetInvitationId(), a.AccountID)
	})
}

// WithdrawInvitationsOf ends the unused invitations to rooms that an account has made.
func WithdrawInvitationsOf(ctx context.Context, tx *changelog.Tx, accountID string) error {
	return tx.Exec(ctx, `DELETE FROM room_invitations WHERE by_id = ? AND used_by = ''`, accountID)
}

// IsBannedEverywhere reports whether the owner keeps an account out of all the owner's rooms.
func IsBannedEverywhere(ctx context.Context, db sqlite.Querier, accountID string) (bool, error) {
	return sqlite.One[bool](ctx, db, `SELECT EXISTS (SELECT 1 FROM bans WHERE account_id = ? AND by_id = '' AND room_id = '')`, accountID)
}
