package guest

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/admission"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
)

// The scopes of a ban.
const banRoom, banAll = "room", "all"

// Leave gives up a seat, if it is still held.
func (s *Service) Leave(ctx context.Context, request *gp.LeaveRequest) (*gp.LeaveResponse, error) {
	response := &gp.LeaveResponse{Left: true}
	return response, s.write(ctx, roomOf(request), func(tx *changelog.Tx, v *visit) error {
		seat, err := v.seat(request.GetMemberId())
		if err == nil && isTeamSeat(seat) {
			return errTeamSeat
		}
		if err == nil && seat.IsActive() {
			if err = depart(ctx, tx, v.Charter, seat, member.Left, leaving(seat)); err == nil {
				err = closeIfEmpty(ctx, tx, v.Charter)
			}
		}
		response.SessionStatus = v.Status()
		return err
	})
}

func leaving(seat *member.Member) *gp.Event {
	return &gp.Event{Type: "member_left", From: seat.Sender(), Payload: wire.JSON(map[string]any{"label": seat.Label})}
}

// depart ends a seat. Its guest reads on, unless it is evicted or the room is the owner's, whose
// list of guests must be everyone who reads.
func depart(ctx context.Context, tx *changelog.Tx, rules *charter.Charter, seat *member.Member, state string, news *gp.Event) error {
	if err := event.Append(ctx, tx, seat.RoomID, news); err != nil {
		return err
	}
	if seat.State = state; state == member.Evicted || rules.IsOwners() {
		seat.ReadsUntil = cmp.Or(seat.ReadsUntil, news.GetCursor())
	}
	tx.Changed(member.ChangeKind, seat.RoomID)
	return seat.Save(ctx, tx)
}

func aboutSeat(kind string, seat *member.Member, more map[string]any) *gp.Event {
	more["member_id"], more["label"], more["room_role"] = seat.ID, seat.Label, seat.Role
	return &gp.Event{Type: kind, From: event.System(), Payload: wire.JSON(more)}
}

func timeOut(ctx context.Context, tx *changelog.Tx, rules *charter.Charter, seat *member.Member) error {
	seen := map[string]any{"last_seen_at": time.UnixMilli(seat.SeenAt).UTC().Format(wire.TimeFormat)}
	return depart(ctx, tx, rules, seat, member.TimedOut, aboutSeat("member_timed_out", seat, seen))
}

// closeIfEmpty closes a room that a guest has opened once no guest is in it.
func closeIfEmpty(ctx context.Context, tx *changelog.Tx, rules *charter.Charter) error {
	guests, err := member.Count(ctx, tx, rules.RoomID)
	if err != nil || guests > 0 || rules.IsOwners() || rules.IsClosed() {
		return err
	}
	return admission.Close(ctx, tx, rules, time.Now())
}

// Evict removes a guest or the host from a room of the caller's.
func (s *Service) Evict(ctx context.Context, request *gp.EvictRequest) (response *gp.EvictResponse, err error) {
	var hostID string
	err = s.write(ctx, roomOf(request), func(tx *changelog.Tx, v *visit) error {
		if err := cmp.Or(v.requireCreator(), v.RequireOpen()); err != nil {
			return err
		}
		if v.isCutOff() {
			return fault.Forbidden("MEMBER_GONE", "The server's owner has removed you from this room.")
		}
		if v.HostID != "" && (request.GetMemberId() == v.HostID || request.GetMemberId() == "m_host") {
			hostID, v.HostID, response = v.HostID, "", &gp.EvictResponse{Evicted: true, SessionStatus: v.Status()}
			return v.Save(ctx, tx)
		}
		if _, err := v.seat(request.GetMemberId()); err == nil {
			return fault.Invalid("MEMBER_IS_YOURS", "That seat is your own. Use bellman_leave.")
		}
		response, err = expel(ctx, tx, v.Charter, v.AccountID, request.GetMemberId(), cmp.Or(request.GetBan(), request.GetScope()))
		return err
	})
	if err == nil && hostID != "" {
		err = s.Rooms.Dismiss(ctx, roomOf(request), hostID)
	}
	s.attend(ctx, roomOf(request))
	return response, err
}

// attend cannot undo what is stored, and the desk looks again when deliverd is back.
func (s *Service) attend(ctx context.Context, roomID string) {
	if err := s.Desk.Attend(context.WithoutCancel(ctx), roomID); err != nil {
		slog.WarnContext(ctx, "show guests' requests to the owner", "error", err)
	}
}

// expel evicts a seat, for an account or for the owner (""), and bans its account if so asked.
func expel(ctx context.Context, tx *changelog.Tx, rules *charter.Charter, byID, memberID, ban string) (*gp.EvictResponse, error) {
	if ban != "" && ban != banRoom && ban != banAll {
		return nil, fault.Invalid("BAN_INVALID", "ban must be %s or %s.", banRoom, banAll)
	}
	target, err := member.Get(ctx, tx, rules.RoomID, memberID)
	switch {
	case err != nil:
		return nil, err
	case target == nil:
		return nil, fault.NotFound("MEMBER_NOT_FOUND", "This room has no guest %.40q.", memberID)
	case isTeamSeat(target) && ban == "":
		return nil, errTeamSeat
	}
	response := &gp.EvictResponse{Evicted: true, Banned: ban}
	retired, err := evict(ctx, tx, rules, target, ban != "")
	if err != nil {
		return nil, err
	}
	if slices.Contains(retired, target.Role) {
		response.CodeRetired = target.Role
	}
	switch response.SessionStatus = rules.Status(); ban {
	case banRoom:
		err = admission.Scope{ByID: byID, RoomID: rules.RoomID}.Ban(ctx, tx, target.AccountID)
	case banAll:
		if err = (admission.Scope{ByID: byID}).Ban(ctx, tx, target.AccountID); err == nil {
			response.AlsoRemovedFrom, err = evictWherever(ctx, tx, target.AccountID, func(other *charter.Charter) bool { return other.AccountID == byID })
		}
	}
	return response, err
}

// evict ends a seat and every other way that its account has of reading on or coming back: the
// seats that it has given up, its tickets, and the codes that it knows. Its other active seats end
// only if wholly is set. It gives the roles whose codes are retired.
func evict(ctx context.Context, tx *changelog.Tx, rules *charter.Charter, target *member.Member, wholly bool) (retired []string, err error) {
	seats, err := member.OfAccount(ctx, tx, target.AccountID, rules.RoomID)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, seat := range seats {
		if seat.State == member.Evicted || seat.IsActive() && seat.ID != target.ID && !wholly {
			continue
		}
		if err := depart(ctx, tx, rules, seat, member.Evicted, aboutSeat("member_evicted", seat, map[string]any{})); err != nil {
			return nil, err
		}
		if known = append(known, seat.Role); rules.Allows(seat.Role, charter.Invite) {
			known = append(known, "")
		}
	}
	for _, role := range known {
		roles, err := retire(ctx, tx, rules.RoomID, event.System(), role)
		if err != nil {
			return nil, err
		}
		retired = append(retired, roles...)
	}
	if err := admission.Void(ctx, tx, target.AccountID, rules.RoomID); err != nil {
		return nil, err
	}
	return retired, closeIfEmpty(ctx, tx, rules)
}

// evictWherever evicts an account from the open rooms that match, and counts those in which it sat.
func evictWherever(ctx context.Context, tx *changelog.Tx, accountID string, matches func(*charter.Charter) bool) (int32, error) {
	seats, err := member.OfAccount(ctx, tx, accountID, "")
	sat := map[string]bool{}
	for _, seat := range seats {
		rules, err := charter.Load(ctx, tx, seat.RoomID)
		if err != nil {
			return 0, err
		}
		if seat.IsCutOff() || rules.IsClosed() || !matches(rules) {
			continue
		}
		if _, err := evict(ctx, tx, rules, seat, true); err != nil {
			return 0, err
		}
		if seat.IsActive() {
			sat[seat.RoomID] = true
		}
	}
	return int32(len(sat)), err
}

// Dismiss takes an account out of every room, as its key is revoked.
func Dismiss(ctx context.Context, tx *changelog.Tx, accountID string) error {
	if _, err := reseat(ctx, tx); err != nil {
		return err
	}
	_, err := evictWherever(ctx, tx, accountID, func(*charter.Charter) bool { return true })
	return err
}
