package guest

import (
	"context"
	"time"

	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/admission"
	"bellteam/roomd/internal/charter"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/host"
	"bellteam/roomd/internal/member"
)

const maxOpenRooms = 50

func newMemberID(parts ...string) string { return untrusted.GuestPrefix + rpc.DeriveID(parts...)[:8] }

// Start opens a room of the caller's own.
func (s *Service) Start(ctx context.Context, request *gp.StartRequest) (*gp.StartResponse, error) {
	caller, err := account.Caller(ctx, s.Log)
	if err != nil {
		return nil, err
	}
	rules, err := s.draftCharter(ctx, caller, request)
	if err != nil {
		return nil, err
	}
	creator, err := member.Introduce(caller, request.GetIntroduction())
	if err != nil {
		return nil, err
	}
	creator.RoomID, creator.ID, creator.Role = rules.RoomID, rules.CreatorID, rules.Manifest.GetCreatorRole()
	creator.JoinedAt, creator.SeenAt = rules.OpenedAt, rules.OpenedAt

	// The charter comes first: without one, the room would pass for the owner's.
	var code *admission.Code
	err = s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		var isNew bool
		if code, isNew, err = admission.Issue(ctx, tx, rules.RoomID, rules.Manifest.GetDefaultRole(), true); err != nil || !isNew {
			return err
		}
		if err := checkAllowance(ctx, tx, rules); err != nil {
			return err
		}
		if err := rules.Save(ctx, tx); err != nil {
			return err
		}
		return creator.Save(ctx, tx)
	})
	if err != nil {
		return nil, err
	}
	// Bots read room.json's name and purpose as the owner's words, so the guest's stay in the charter.
	profile := &pb.RoomProfile{Name: caller.GetLabel() + " (guest)"}
	if rules.HostID != "" {
		profile.MemberIds = []string{rules.HostID}
	}
	if _, err := s.Rooms.Create(ctx, rules.RoomID, profile); err != nil {
		return nil, err
	}
	return &gp.StartResponse{
		SessionId: rules.RoomID, MemberId: creator.ID, Invitation: s.invitation(code), Plan: "self-hosted",
		Room: rules.Block(caller.GetId(), creator.Role, nil, creator.Sender()),
	}, nil
}

func (s *Service) draftCharter(ctx context.Context, caller *gp.Account, request *gp.StartRequest) (*charter.Charter, error) {
	saved, err := charter.Saved(ctx, s.Log, caller.GetId())
	if err != nil {
		return nil, err
	}
	id, now := event.GuestsRoomPrefix+rpc.DeriveID("room", rpc.RequestID(ctx)), time.Now().UnixMilli()
	rules := &charter.Charter{RoomID: id, AccountID: caller.GetId(), CreatorID: newMemberID("creator", id), OpenedAt: now}
	switch rules.Manifest, err = charter.Expand(request.GetManifest(), saved); {
	case err != nil:
		return nil, err
	case request.GetPublicName() != "":
		return nil, errNotSupported("public rooms, so no public_name")
	case request.GetOrgOnly():
		return nil, errNotSupported("organisations, so no org_only")
	case rules.Manifest.GetHost() != nil:
		rules.HostID, err = host.Choose(ctx, s.Log, s.Rooms.Residents, rules.Manifest.GetHost().GetModel())
	}
	return rules, err
}

func checkAllowance(ctx context.Context, tx *changelog.Tx, rules *charter.Charter) error {
	open, err := charter.OpenRooms(ctx, tx, rules.AccountID)
	if err != nil {
		return err
	}
	if len(open) >= maxOpenRooms {
		return fault.Conflict("ROOM_LIMIT", "You have %d rooms open, which is the limit. A room closes when its last guest leaves.", maxOpenRooms)
	}
	if rules.HostID == "" {
		return nil
	}
	return host.CheckAllowance(ctx, tx, open)
}
