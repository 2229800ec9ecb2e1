package signin

import (
	"cmp"
	"context"
	"strings"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/admission"
	"bellteam/roomd/internal/directory"
	"bellteam/roomd/internal/member"
	"bellteam/roomd/internal/team"
)

func (s Service) PreviewLink(ctx context.Context, request *gp.PreviewLinkRequest) (*gp.PreviewLinkResponse, error) {
	code := codeOf(request.GetCode())
	attempt := attemptOf(ctx, code, request.GetDevice())
	if strings.HasPrefix(code, linkPrefix) {
		whose, err := findLink(ctx, s.Log, code, attempt)
		return &gp.PreviewLinkResponse{Link: &gp.LinkPreview{Kind: "device", Name: whose.GetLabel()}}, err
	}
	i, err := s.unusedInvitation(ctx, s.Log, code, attempt)
	if err != nil {
		return nil, err
	}
	i.InvitedBy = directory.OwnerLabel
	if i.ByID != "" {
		maker, err := account.ByID(ctx, s.Log, i.ByID)
		if err != nil {
			return nil, err
		}
		i.InvitedBy = maker.GetLabel()
	}
	i.TakesNewcomers, err = takesNewcomers(ctx, s.Log, i)
	return &gp.PreviewLinkResponse{Link: i.LinkPreview}, err
}

func (s Service) findInvitation(ctx context.Context, db sqlite.Querier, code string) (*admission.Invitation, error) {
	if strings.HasPrefix(code, team.CodePrefix) {
		return team.FindInvitation(ctx, db, code)
	}
	return s.Admissions.FindInvitation(ctx, db, code)
}

// unusedInvitation also gives one that this very attempt has used, unless its device has been removed since.
func (s Service) unusedInvitation(ctx context.Context, db sqlite.Querier, code, attempt string) (*admission.Invitation, error) {
	i, err := s.findInvitation(ctx, db, code)
	if err != nil || i.UsedBy == "" {
		return i, err
	}
	if isRepeat, err := account.HasCredential(ctx, db, i.UsedBy, deviceIDOf(attempt)); !isRepeat {
		return nil, cmp.Or[error](err, admission.ErrNoInvitation)
	}
	return i, nil
}

// accept uses up an invitation for the calling account.
func (s Service) accept(ctx context.Context, tx *changelog.Tx, code string) error {
	if !strings.HasPrefix(code, team.CodePrefix) {
		return s.Admissions.AcceptInvitation(ctx, tx, code)
	}
	if err := team.AcceptInvitation(ctx, tx, code); err != nil {
		return err
	}
	_, err := member.SyncTeams(ctx, tx)
	return err
}

func (s Service) AcceptInvitation(ctx context.Context, request *gp.AcceptInvitationRequest) (*gp.AcceptInvitationResponse, error) {
	code, response := codeOf(request.GetCode()), new(gp.AcceptInvitationResponse)
	return response, s.Log.Write(ctx, func(tx *changelog.Tx) error {
		i, err := s.findInvitation(ctx, tx, code)
		if err != nil {
			return err
		}
		response.RoomId = i.RoomID
		return s.accept(ctx, tx, code)
	})
}
