package team

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
)

// The roles. The server's owner is an owner of every team, and an account of each that it has created.
const member, admin, owner = "member", "admin", "owner"

func rank(role string) int { return slices.Index([]string{member, admin, owner}, role) }

// above gives the least role that can invite or remove one.
func above(role string) string {
	if role == member {
		return admin
	}
	return owner
}

func require(role, least string) error {
	if rank(role) >= rank(least) {
		return nil
	}
	return fault.Forbidden("TEAM_ROLE_REQUIRED", "This takes the role %s. Nothing was done.", least)
}

// parseRole gives a role that an account can have.
func parseRole(typed string) (string, error) {
	if role := strings.ToLower(strings.TrimSpace(typed)); role == member || role == admin {
		return role, nil
	}
	return "", fault.Invalid("TEAM_ROLE_INVALID", "role must be %s or %s. Nobody can be made a team's owner.", member, admin)
}

const codeMemberNotFound = "TEAM_MEMBER_NOT_FOUND"

func roleOf(ctx context.Context, db sqlite.Querier, teamID, accountID string) (string, error) {
	role, err := sqlite.One[string](ctx, db, `SELECT role FROM teammates WHERE team_id = ? AND account_id = ?`, teamID, accountID)
	if errors.Is(err, sql.ErrNoRows) {
		err = fault.NotFound(codeMemberNotFound, "This team has no account %.100q. GET /api/teams has its members' ids.", accountID)
	}
	return role, err
}

func setRole(ctx context.Context, tx *changelog.Tx, teamID, accountID, role string) error {
	return tx.Exec(ctx, `INSERT OR REPLACE INTO team_accounts VALUES (?, ?, ?)`, teamID, accountID, role)
}

// stepDown ends the invitations that one who gives up a role has seen, and could pass on or come back by.
func stepDown(ctx context.Context, tx *changelog.Tx, teamID, role string) error {
	if role == member {
		return nil
	}
	return tx.Exec(ctx, `DELETE FROM team_invitations WHERE team_id = ? AND (role = ? OR ?)`, teamID, member, role == owner)
}

// bannedEverywhere selects the accounts that the server's owner has banned from all rooms.
const bannedEverywhere = `SELECT account_id FROM bans WHERE by_id = '' AND room_id = ''`

// DemoteBanned makes a plain member of each account that the owner has banned from all rooms. It could otherwise invite
// itself back in under another name.
func DemoteBanned(ctx context.Context, tx *changelog.Tx) error {
	for _, role := range []string{admin, owner} {
		teamIDs, err := sqlite.All(ctx, tx, sqlite.Column[string], `UPDATE team_accounts SET role = ? WHERE role = ?
			AND account_id IN (`+bannedEverywhere+`) RETURNING team_id`, member, role)
		if err != nil {
			return err
		}
		for _, teamID := range teamIDs {
			tx.Changed(changeKind, "")
			if err := stepDown(ctx, tx, teamID, role); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Service) SetTeamRole(ctx context.Context, request *gp.SetTeamRoleRequest) (*gp.SetTeamRoleResponse, error) {
	return new(gp.SetTeamRoleResponse), s.edit(ctx, request.GetTeamId(), owner, func(tx *changelog.Tx, t *gp.Team) error {
		role, err := parseRole(request.GetRole())
		if err != nil {
			return err
		}
		held, err := roleOf(ctx, tx, t.GetId(), request.GetAccountId())
		if err != nil || held == role {
			return err
		}
		if err := stepDown(ctx, tx, t.GetId(), held); err != nil {
			return err
		}
		return setRole(ctx, tx, t.GetId(), request.GetAccountId(), role)
	})
}

// RemoveFromTeam takes an account out. The memberships that it has by a code stay.
func (s Service) RemoveFromTeam(ctx context.Context, request *gp.RemoveFromTeamRequest) (*gp.RemoveFromTeamResponse, error) {
	accountID := request.GetAccountId()
	if accountID == "me" {
		accountID = callerID(ctx)
	}
	return new(gp.RemoveFromTeamResponse), s.edit(ctx, request.GetTeamId(), member, func(tx *changelog.Tx, t *gp.Team) error {
		role, err := roleOf(ctx, tx, t.GetId(), accountID)
		if err == nil && accountID != callerID(ctx) {
			err = require(t.GetRole(), above(role))
		}
		if err != nil {
			return err
		}
		if err := stepDown(ctx, tx, t.GetId(), role); err != nil {
			return err
		}
		return tx.Exec(ctx, `DELETE FROM team_accounts WHERE team_id = ? AND account_id = ?`, t.GetId(), accountID)
	})
}
