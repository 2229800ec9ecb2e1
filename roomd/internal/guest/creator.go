package guest

import (
	"cmp"
	"context"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/admission"
	"bellteam/roomd/internal/charter"
)

var errNoBan = fault.NotFound("BAN_NOT_FOUND", "There is no such ban. It may have been lifted already.")

// InstructHost changes what a room's host is to ask about.
func (s *Service) InstructHost(ctx context.Context, request *gp.InstructHostRequest) (*gp.InstructHostResponse, error) {
	instructions := strings.TrimSpace(request.GetInstructions())
	return &gp.InstructHostResponse{Instructions: instructions}, s.write(ctx, request.GetRoomId(), func(tx *changelog.Tx, v *visit) error {
		if err := cmp.Or(v.requireCreator(), charter.CheckHostInstructions(instructions), v.RequireOpen()); err != nil {
			return err
		}
		if v.HostID == "" || v.isCutOff() {
			return fault.Conflict("NO_HOST", "This room has no host for you to instruct.")
		}
		v.Manifest.Host.Instructions = instructions
		return v.Save(ctx, tx)
	})
}

// scope gives the caller's bans from a room of its own, or from all of them for "".
func (s *Service) scope(ctx context.Context, roomID string) (admission.Scope, error) {
	if roomID == "" {
		caller, err := account.Caller(ctx, s.Log)
		return admission.Scope{ByID: caller.GetId()}, err
	}
	v, err := s.enter(ctx, s.Log, roomID)
	if err != nil {
		return admission.Scope{}, err
	}
	return admission.Scope{ByID: v.AccountID, RoomID: roomID}, v.requireCreator()
}

// ListBans gives the bans that the caller has made.
func (s *Service) ListBans(ctx context.Context, request *gp.ListBansRequest) (*gp.ListBansResponse, error) {
	scope, err := s.scope(ctx, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	bans, err := scope.Bans(ctx, s.Log)
	return &gp.ListBansResponse{Bans: bans}, err
}

// LiftBan ends one of them.
func (s *Service) LiftBan(ctx context.Context, request *gp.LiftBanRequest) (*gp.LiftBanResponse, error) {
	scope, err := s.scope(ctx, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	return new(gp.LiftBanResponse), s.Log.Write(ctx, func(tx *changelog.Tx) error {
		if lifted, err := scope.Lift(ctx, tx, request.GetBanId()); err != nil || lifted {
			return err
		}
		return errNoBan
	})
}

// ListPresets gives those that the caller can cite.
func (s *Service) ListPresets(ctx context.Context, _ *gp.ListPresetsRequest) (*gp.ListPresetsResponse, error) {
	caller, err := account.Caller(ctx, s.Log)
	if err != nil {
		return nil, err
	}
	saved, err := charter.Saved(ctx, s.Log, caller.GetId())
	return &gp.ListPresetsResponse{Builtin: charter.Builtin(), Mine: saved}, err
}

// SavePreset stores one of the caller's own.
func (s *Service) SavePreset(ctx context.Context, request *gp.SavePresetRequest) (*gp.SavePresetResponse, error) {
	response := new(gp.SavePresetResponse)
	return response, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		caller, err := account.Caller(ctx, tx)
		if err == nil {
			response.Preset, err = charter.SavePreset(ctx, tx, caller.GetId(), request.GetPreset())
		}
		return err
	})
}

// DeletePreset removes one. The rooms that began from it stay as they are.
func (s *Service) DeletePreset(ctx context.Context, request *gp.DeletePresetRequest) (*gp.DeletePresetResponse, error) {
	return new(gp.DeletePresetResponse), s.Log.Write(ctx, func(tx *changelog.Tx) error {
		caller, err := account.Caller(ctx, tx)
		if err != nil {
			return err
		}
		return charter.DeletePreset(ctx, tx, caller.GetId(), request.GetName())
	})
}
