package guest

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/admission"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/resident"
	"bellteam/roomd/internal/surface"
)

const (
	maxBriefs = 25
	// maxWelcome is what clients take of a tool's result.
	maxWelcome = 24000
)

// Connect shows what a code offers, and gives a ticket for it.
func (s *Service) Connect(ctx context.Context, request *gp.ConnectRequest) (*gp.ConnectResponse, error) {
	caller, err := account.Caller(ctx, s.Log)
	if err != nil {
		return nil, err
	}
	if err := s.guesses.Take(caller.GetId()); err != nil {
		return nil, err
	}
	var preview *gp.ConnectResponse
	err = s.Log.Write(ctx, func(tx *changelog.Tx) error {
		code, err := admission.FindCode(ctx, tx, request.GetJoinCode())
		if err != nil {
			return err
		}
		s.guesses.Forgive(caller.GetId())
		v, _, err := s.admit(ctx, tx, code.RoomID, caller.GetId())
		if err != nil {
			return err
		}
		ticket, err := admission.Grant(ctx, tx, caller.GetId(), code)
		if err == nil {
			preview, err = v.preview(ctx, tx, caller.GetId(), ticket)
		}
		return err
	})
	return preview, err
}

// admit checks that an account may take a seat now. In a full room it gives the seat to be freed.
func (s *Service) admit(ctx context.Context, db sqlite.Querier, roomID, accountID string) (v venue, stale *member.Member, err error) {
	if v, err = s.guestsVenue(ctx, db, roomID); err != nil {
		return v, nil, err
	}
	if err := cmp.Or(admission.RequireWelcome(ctx, db, v.Charter, accountID), v.requireWritable()); err != nil {
		return v, nil, err
	}
	stale, err = v.vacancy(ctx, db)
	return v, stale, err
}

// vacancy fails for a full room, unless it has a stale seat, which it then gives.
func (v venue) vacancy(ctx context.Context, db sqlite.Querier) (*member.Member, error) {
	if guests, err := member.Count(ctx, db, v.RoomID); err != nil || guests < v.MaxGuests() {
		return nil, err
	}
	stale, err := member.Stalest(ctx, db, v.RoomID)
	if err == nil && stale == nil {
		err = fault.Conflict("ROOM_FULL", "This room is full: it holds %d guests.", v.MaxGuests())
	}
	return stale, err
}

func (v venue) preview(ctx context.Context, db sqlite.Querier, accountID string, ticket *admission.Ticket) (preview *gp.ConnectResponse, err error) {
	preview = &gp.ConnectResponse{
		ConnectToken: ticket.Token, ConnectTokenExpiresAt: timestamppb.New(ticket.ExpiresAt),
		Session:      &gp.Session{Mode: v.Manifest.GetMode(), MaxMembers: int32(v.MaxGuests())},
		CreatorBrief: untrusted.Wrap(resident.OwnerID, resident.OwnerLabel, nil),
	}
	if preview.Session.ActiveMembers, err = v.countMembers(ctx, db); err != nil {
		return nil, err
	}
	if preview.Room, err = v.block(ctx, db, accountID, ticket.Role); err != nil {
		return nil, err
	}
	preview.Surface = new(pb.SurfacePreview)
	if ticket.History {
		if preview.Surface, err = surface.Preview(ctx, db, v.RoomID); err != nil {
			return nil, err
		}
	}
	creator, err := v.creator(ctx, db)
	if creator != nil {
		preview.CreatorBrief = creator.WrappedBrief(accountID)
	}
	return preview, err
}

// Confirm seats the caller.
func (s *Service) Confirm(ctx context.Context, request *gp.ConfirmRequest) (*gp.ConfirmResponse, error) {
	id := newMemberID("seat", rpc.RequestID(ctx))
	var roomID string
	err := s.Log.Write(ctx, func(tx *changelog.Tx) error {
		caller, err := account.Caller(ctx, tx)
		if err != nil {
			return err
		}
		if roomID, err = member.RoomOf(ctx, tx, caller.GetId(), id); err != nil || roomID != "" {
			return err // The request is a repeat.
		}
		joiner, err := member.Introduce(caller, request.GetIntroduction())
		if err != nil {
			return err
		}
		ticket, err := admission.Redeem(ctx, tx, caller.GetId(), request.GetConnectToken())
		if err != nil {
			return err
		}
		joiner.ID, roomID = id, ticket.RoomID
		return s.seat(ctx, tx, joiner, ticket)
	})
	if err != nil {
		return nil, err
	}
	return s.welcome(ctx, roomID, id)
}

func (s *Service) seat(ctx context.Context, tx *changelog.Tx, joiner *member.Member, ticket *admission.Ticket) error {
	v, stale, err := s.admit(ctx, tx, ticket.RoomID, joiner.AccountID)
	if err != nil {
		return err
	}
	if stale != nil {
		if err := timeOut(ctx, tx, v.Charter, stale); err != nil {
			return err
		}
	}
	if namesake, err := member.Get(ctx, tx, v.RoomID, joiner.ID); err != nil || namesake != nil {
		return cmp.Or[error](err, fault.Unavailable("MEMBER_ID_TAKEN", "By chance the new seat's id is taken. Call bellman_confirm again."))
	}
	now := time.Now().UnixMilli()
	joiner.RoomID, joiner.Role, joiner.JoinedAt, joiner.SeenAt = v.RoomID, ticket.Role, now, now
	if err := arrive(ctx, tx, joiner, ticket.History); err != nil {
		return err
	}
	guests, err := member.Count(ctx, tx, v.RoomID)
	if err == nil && guests >= v.MaxGuests() {
		_, err = admission.Retire(ctx, tx, v.RoomID, "")
	}
	return err
}

// arrive announces a new seat and saves it. With history it also reads what came before.
func arrive(ctx context.Context, tx *changelog.Tx, joiner *member.Member, history bool) error {
	var brief any
	if joiner.Grants(member.ReadContext) {
		brief = joiner.Brief
	}
	joined := &gp.Event{Type: "member_joined", From: joiner.Sender(), Payload: wire.JSON(map[string]any{"member": joiner.Shown(), "brief": brief})}
	if err := event.Append(ctx, tx, joiner.RoomID, joined); err != nil {
		return err
	}
	if joiner.JoinedCursor = joined.GetCursor(); !history {
		joiner.ReadsAfter = joined.GetCursor() - 1
	}
	tx.Changed(member.ChangeKind, joiner.RoomID)
	return joiner.Save(ctx, tx)
}

func (s *Service) welcome(ctx context.Context, roomID, memberID string) (*gp.ConfirmResponse, error) {
	v, err := s.enter(ctx, s.Log, roomID)
	if err != nil {
		return nil, err
	}
	seat, err := v.seat(memberID)
	if err != nil {
		return nil, err
	}
	welcome := &gp.ConfirmResponse{SessionId: roomID, MemberId: seat.ID, Cursor: seat.JoinedCursor}
	if welcome.Room, err = v.block(ctx, s.Log, seat.AccountID, seat.Role); err != nil {
		return nil, err
	}
	if welcome.Members, err = s.roster(ctx, v, false); err != nil {
		return nil, err
	}
	if err := s.addBriefs(ctx, welcome, seat); err != nil {
		return nil, err
	}
	reader := surface.Reader{Sight: sightOf(seat), MaxBytes: max(1, maxWelcome-len(wire.Marshal(welcome))), MayBeEmpty: true}
	welcome.Surface, err = surface.Read(ctx, s.Log, roomID, reader, "", "")
	return welcome, err
}

// addBriefs adds those of the peers seen last, as far as they fit.
func (s *Service) addBriefs(ctx context.Context, welcome *gp.ConfirmResponse, seat *member.Member) error {
	guests, err := member.Count(ctx, s.Log, seat.RoomID)
	if err != nil {
		return err
	}
	peers, err := member.Seated(ctx, s.Log, seat.RoomID, maxBriefs+1)
	size := len(wire.Marshal(welcome))
	for _, peer := range peers {
		if peer.ID == seat.ID {
			continue
		}
		brief := peer.WrappedBrief(seat.AccountID)
		if size += len(wire.Marshal(brief)); size > maxWelcome || len(welcome.GetBriefs()) == maxBriefs {
			break
		}
		welcome.Briefs = append(welcome.Briefs, brief)
	}
	welcome.BriefsOmitted = int32(max(0, guests-1-len(welcome.GetBriefs())))
	return err
}
