package guest

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/store/changelog"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/admission"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/event"
)

func (s *Service) joinURL(code *admission.Code) string { return s.GuestURL + "/j/" + code.Text }

func (s *Service) invitation(code *admission.Code) *gp.Invitation {
	return &gp.Invitation{
		JoinCode: code.Text, JoinUrl: s.joinURL(code), JoinCodeExpiresAt: timestamppb.New(code.ExpiresAt),
		ShareInstructions: fmt.Sprintf("Give the code or the link to whoever is to join. They tell their agent: Join the Bellman room %s. It lasts 15 minutes.", code.Text),
	}
}

// liveCodes gives the codes themselves only to one who may invite.
func (s *Service) liveCodes(ctx context.Context, roomID string, mayInvite bool) (shown []*gp.LiveCode, err error) {
	codes, err := admission.Codes(ctx, s.Log, roomID)
	for _, code := range codes {
		live := &gp.LiveCode{Role: code.Role, ExpiresAt: timestamppb.New(code.ExpiresAt)}
		if mayInvite {
			live.Code, live.JoinUrl = code.Text, s.joinURL(code)
		}
		shown = append(shown, live)
	}
	return shown, err
}

// Invite issues a role's code, or revokes codes.
func (s *Service) Invite(ctx context.Context, request *gp.InviteRequest) (*gp.InviteResponse, error) {
	if request.GetPermanent() {
		return nil, errNotSupported("public rooms, so no permanent codes")
	}
	response, verb := new(gp.InviteResponse), charter.Invite
	if request.GetRevoke() {
		verb = charter.Revoke
	}
	return response, s.write(ctx, roomOf(request), func(tx *changelog.Tx, v *visit) error {
		seat, err := v.actor(request.GetMemberId(), verb)
		if err != nil {
			return err
		}
		if request.GetRevoke() {
			roles, err := v.revoke(ctx, tx, seat.Sender(), request.GetRole())
			response.Revocation = &gp.Revoked{Revoked: true, Roles: roles}
			return err
		}
		code, err := v.issue(ctx, tx, seat.Sender(), request.GetRole(), true)
		if err != nil {
			return err
		}
		response.Invitation, response.Issued = s.invitation(code), &gp.Issued{Role: code.Role, ReplacedPrevious: code.Replaced}
		if code.Replaced {
			return v.Require(seat.Role, charter.Revoke)
		}
		return nil
	})
}

func (v venue) issue(ctx context.Context, tx *changelog.Tx, by *gp.Sender, role string, history bool) (*admission.Code, error) {
	role, err := v.GuestRole(role)
	if err != nil {
		return nil, err
	}
	if _, err := v.vacancy(ctx, tx); err != nil {
		return nil, err
	}
	code, isNew, err := admission.Issue(ctx, tx, v.RoomID, role, history || !v.IsOwners())
	if err != nil || !isNew {
		return code, err
	}
	payload := wire.JSON(&gp.LiveCode{Role: role, ExpiresAt: timestamppb.New(code.ExpiresAt)})
	return code, event.Append(ctx, tx, v.RoomID, &gp.Event{Type: "invite_issued", From: by, Payload: payload})
}

// revoke ends a role's code, or all of them for "".
func (v venue) revoke(ctx context.Context, tx *changelog.Tx, by *gp.Sender, role string) ([]string, error) {
	if _, err := v.GuestRole(role); err != nil {
		return nil, err
	}
	return retire(ctx, tx, v.RoomID, by, role)
}

func retire(ctx context.Context, tx *changelog.Tx, roomID string, by *gp.Sender, role string) ([]string, error) {
	roles, err := admission.Retire(ctx, tx, roomID, role)
	if err != nil || len(roles) == 0 {
		return nil, err
	}
	return roles, event.Append(ctx, tx, roomID, &gp.Event{Type: "invite_revoked", From: by, Payload: wire.JSON(map[string]any{"roles": roles})})
}
