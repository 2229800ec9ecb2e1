package guest

import (
	"cmp"
	"context"

	"bellteam/internal/store/changelog"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/admission"
	"bellteam/roomd/internal/host"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/resident"
	"bellteam/roomd/internal/room"
)

// Owner serves AdmissionService. The owner has every say in every room, also in one that a guest has opened.
type Owner struct {
	gp.UnimplementedAdmissionServiceServer
	Guests *Service
}

func theOwner() *gp.Sender { return &gp.Sender{MemberId: resident.OwnerID, Label: resident.OwnerLabel} }

func (o Owner) write(ctx context.Context, roomID string, change func(*changelog.Tx, venue) error) error {
	return o.Guests.Regroup(ctx, func(tx *changelog.Tx) error {
		v, err := o.Guests.venue(ctx, tx, roomID)
		if err != nil {
			return err
		}
		tx.Changed(member.ChangeKind, roomID)
		return change(tx, v)
	})
}

// ownersScopes are the owner's bans that hold in a room.
func ownersScopes(roomID string) []admission.Scope { return []admission.Scope{{RoomID: roomID}, {}} }

// GetGuests gives all that the owner sees of a room's guests.
func (o Owner) GetGuests(ctx context.Context, request *gp.GetGuestsRequest) (*gp.GetGuestsResponse, error) {
	db := o.Guests.Log
	v, err := o.Guests.venue(ctx, db, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	response := &gp.GetGuestsResponse{WakeAuto: v.WakeAuto, Title: v.Manifest.GetRoom(), Closed: v.IsClosed()}
	for _, role := range v.GuestRoles() {
		response.Roles = append(response.Roles, &gp.GuestRole{Name: role, Verbs: v.Verbs(role)})
	}
	for _, scope := range ownersScopes(v.RoomID) {
		bans, err := scope.Bans(ctx, db)
		if err != nil {
			return nil, err
		}
		response.Bans = append(response.Bans, bans...)
	}
	if creator, err := v.creator(ctx, db); err != nil {
		return nil, err
	} else if creator != nil {
		response.OpenedBy = creator.Label
	}
	if response.Codes, err = o.Guests.liveCodes(ctx, v.RoomID, true); err != nil {
		return nil, err
	}
	guests, err := member.Seated(ctx, db, v.RoomID, maxListedForOwner)
	for _, guest := range guests {
		response.Guests = append(response.Guests, &gp.RoomGuest{
			MemberId: guest.ID, Label: guest.Label, Role: guest.Role, Presence: guest.Presence(), Brief: guest.BriefFor(""),
		})
	}
	return response, err
}

// UpdateGuests changes what guests may do to a room's bots.
func (o Owner) UpdateGuests(ctx context.Context, request *gp.UpdateGuestsRequest) (*gp.UpdateGuestsResponse, error) {
	return new(gp.UpdateGuestsResponse), o.write(ctx, request.GetRoomId(), func(tx *changelog.Tx, v venue) error {
		if request.WakeAuto != nil {
			v.WakeAuto = request.GetWakeAuto()
		}
		return v.Save(ctx, tx)
	})
}

// CreateInvite issues a role's code.
func (o Owner) CreateInvite(ctx context.Context, request *gp.CreateInviteRequest) (*gp.CreateInviteResponse, error) {
	response := new(gp.CreateInviteResponse)
	return response, o.write(ctx, request.GetRoomId(), func(tx *changelog.Tx, v venue) error {
		if err := cmp.Or(v.requireWritable(), o.Guests.Rooms.RefuseStream(ctx, v.RoomID, room.ErrPeopleOnly)); err != nil {
			return err
		}
		code, err := v.issue(ctx, tx, theOwner(), request.GetRole(), request.GetHistory())
		if err == nil {
			response.Invitation, response.Role = o.Guests.invitation(code), code.Role
		}
		return err
	})
}

// RevokeInvite ends a role's code.
func (o Owner) RevokeInvite(ctx context.Context, request *gp.RevokeInviteRequest) (*gp.RevokeInviteResponse, error) {
	return new(gp.RevokeInviteResponse), o.write(ctx, request.GetRoomId(), func(tx *changelog.Tx, v venue) error {
		_, err := v.revoke(ctx, tx, theOwner(), request.GetRole())
		return err
	})
}

// RemoveGuest evicts a guest.
func (o Owner) RemoveGuest(ctx context.Context, request *gp.RemoveGuestRequest) (*gp.RemoveGuestResponse, error) {
	defer o.Guests.attend(ctx, request.GetRoomId())
	return new(gp.RemoveGuestResponse), o.write(ctx, request.GetRoomId(), func(tx *changelog.Tx, v venue) error {
		_, err := expel(ctx, tx, v.Charter, "", request.GetMemberId(), request.GetBan())
		return err
	})
}

// Unban lifts one of the owner's bans.
func (o Owner) Unban(ctx context.Context, request *gp.UnbanRequest) (*gp.UnbanResponse, error) {
	return new(gp.UnbanResponse), o.write(ctx, request.GetRoomId(), func(tx *changelog.Tx, v venue) error {
		for _, scope := range ownersScopes(v.RoomID) {
			if lifted, err := scope.Lift(ctx, tx, request.GetBanId()); err != nil || lifted {
				return err
			}
		}
		return errNoBan
	})
}

// ListHosts gives the bots on offer.
func (o Owner) ListHosts(ctx context.Context, _ *gp.ListHostsRequest) (*gp.ListHostsResponse, error) {
	offered, err := host.Offered(ctx, o.Guests.Log)
	return &gp.ListHostsResponse{BotIds: offered}, err
}

// OfferHost offers a bot, or takes the offer back, which also silences it in the rooms that it hosts.
func (o Owner) OfferHost(ctx context.Context, request *gp.OfferHostRequest) (*gp.OfferHostResponse, error) {
	if _, err := o.Guests.Rooms.Residents.Bot(ctx, request.GetBotId()); err != nil && request.GetOffered() {
		return nil, err
	}
	return new(gp.OfferHostResponse), o.Guests.Log.Write(ctx, func(tx *changelog.Tx) error {
		tx.Changed(member.ChangeKind, "")
		return host.Offer(ctx, tx, request.GetBotId(), request.GetOffered())
	})
}
