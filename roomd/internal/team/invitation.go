package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"bellteam/internal/fault"
	"bellteam/internal/rpc"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/account"
	"bellteam/roomd/internal/admission"
)

const (
	// standing selects the invitations that have not expired, and whose maker may still invite.
	standing = `team_invitations AS i WHERE expires_at > unixepoch('subsec') * 1000
		AND (by_id = '' OR by_id IN (SELECT account_id FROM teammates WHERE team_id = i.team_id AND role != 'member'))`
)

// isAgent tells who gets no invitation. By one, an agent could make an account and speak as that account's person.
func isAgent(ctx context.Context) bool { return callerID(ctx) != "" && !rpc.PrincipalOf(ctx).IsPerson }

// invitations gives the unused ones that the caller could have made.
func (s Service) invitations(ctx context.Context, db sqlite.Querier, t *gp.Team) ([]*gp.TeamInvitation, error) {
	if isAgent(ctx) {
		return nil, nil
	}
	all, err := sqlite.All(ctx, db, func(rows *sql.Rows) (*gp.TeamInvitation, error) {
		i, expires := new(gp.TeamInvitation), int64(0)
		err := rows.Scan(&i.Id, &i.Role, &i.Code, &expires)
		i.Url, i.ExpiresAt = s.Admissions.GuestURL+"/team#"+i.GetCode(), timestamppb.New(time.UnixMilli(expires))
		return i, err
	}, `SELECT id, role, code, expires_at FROM `+standing+` AND team_id = ? AND used_by = '' ORDER BY expires_at`, t.GetId())
	return slices.DeleteFunc(all, func(i *gp.TeamInvitation) bool { return rank(i.GetRole()) >= rank(t.GetRole()) }), err
}

func withID(invitations []*gp.TeamInvitation, id string) *gp.TeamInvitation {
	if at := slices.IndexFunc(invitations, func(i *gp.TeamInvitation) bool { return i.GetId() == id }); at >= 0 {
		return invitations[at]
	}
	return nil
}

func (s Service) InviteToTeam(ctx context.Context, request *gp.InviteToTeamRequest) (*gp.InviteToTeamResponse, error) {
	role, err := parseRole(cmp.Or(request.GetRole(), member))
	if err != nil {
		return nil, err
	}
	id, response := rpc.DeriveID("invitation", rpc.RequestID(ctx)), new(gp.InviteToTeamResponse)
	return response, s.edit(ctx, request.GetTeamId(), above(role), func(tx *changelog.Tx, t *gp.Team) error {
		if isAgent(ctx) {
			return account.ErrPersonRequired
		}
		if err := tx.Exec(ctx, `DELETE FROM team_invitations WHERE expires_at < ?`, s.Log.Believed(time.Now()).UnixMilli()); err != nil {
			return err
		}
		err := tx.Exec(ctx, `INSERT OR IGNORE INTO team_invitations (id, team_id, role, code, by_id, expires_at)
			VALUES (?, ?, ?, ?, ?, ?)`,
			id, t.GetId(), role, CodePrefix+rand.Text(), callerID(ctx), time.Now().Add(admission.InvitationLife).UnixMilli())
		if err != nil {
			return err
		}
		open, err := s.invitations(ctx, tx, t)
		response.Invitation = withID(open, id)
		if len(open) > admission.MaxInvitations {
			return fault.Conflict("INVITATION_LIMIT",
				"This team has %d open invitations, which is the limit. Withdraw one.", admission.MaxInvitations)
		}
		return err
	})
}

func (s Service) WithdrawInvitation(ctx context.Context, request *gp.WithdrawInvitationRequest) (*gp.WithdrawInvitationResponse, error) {
	return new(gp.WithdrawInvitationResponse), s.edit(ctx, request.GetTeamId(), admin, func(tx *changelog.Tx, t *gp.Team) error {
		if open, err := s.invitations(ctx, tx, t); withID(open, request.GetInvitationId()) == nil {
			return cmp.Or[error](err, admission.ErrNoInvitation)
		}
		return tx.Exec(ctx, `DELETE FROM team_invitations WHERE id = ?`, request.GetInvitationId())
	})
}

func (s Service) JoinTeam(ctx context.Context, request *gp.JoinTeamRequest) (*gp.JoinTeamResponse, error) {
	typed := request.GetCode()
	code, response := strings.ToUpper(strings.TrimSpace(typed[strings.LastIndex(typed, "#")+1:])), new(gp.JoinTeamResponse)
	err := s.write(ctx, func(tx *changelog.Tx) error {
		teamID, err := accept(ctx, tx, code)
		if err == nil {
			response.Team, err = find(ctx, tx, teamID, member)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return response, s.describe(ctx, response.GetTeam())
}

// accept leaves the invitation unused if the caller has its role already, as after a first try.
func accept(ctx context.Context, tx *changelog.Tx, code string) (teamID string, err error) {
	caller, err := account.Caller(ctx, tx)
	if err != nil {
		return "", err
	}
	var offered, usedBy string
	err = tx.QueryRowContext(ctx, `SELECT team_id, role, used_by FROM `+standing+` AND code = ?`, code).Scan(&teamID, &offered, &usedBy)
	if errors.Is(err, sql.ErrNoRows) {
		return "", admission.ErrNoInvitation
	} else if err != nil {
		return "", err
	}
	switch held, err := roleOf(ctx, tx, teamID, caller.GetId()); {
	case err != nil && !fault.Is(err, codeMemberNotFound):
		return "", err
	case rank(held) >= rank(offered):
		return teamID, nil
	case usedBy != "":
		return "", admission.ErrNoInvitation
	}
	if err := tx.Exec(ctx, `UPDATE team_invitations SET used_by = ? WHERE code = ?`, caller.GetId(), code); err != nil {
		return "", err
	}
	return teamID, setRole(ctx, tx, teamID, caller.GetId(), offered)
}
