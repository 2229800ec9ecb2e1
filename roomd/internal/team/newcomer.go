package team

import (
	"context"
	"database/sql"
	"errors"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/admission"
)

// CodePrefix begins the code of each invitation to a team.
const CodePrefix = "TEAM-"

// FindInvitation gives a team's invitation, used or not, or admission.ErrNoInvitation.
func FindInvitation(ctx context.Context, db sqlite.Querier, code string) (*admission.Invitation, error) {
	i := &admission.Invitation{LinkPreview: &gp.LinkPreview{Kind: "team", History: true}}
	err := db.QueryRowContext(ctx, `SELECT name, stream_id, role, by_id, used_by
		FROM (SELECT * FROM `+standing+` AND code = ?) JOIN teams ON teams.id = team_id`, code).
		Scan(&i.Name, &i.RoomID, &i.Role, &i.ByID, &i.UsedBy)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, admission.ErrNoInvitation
	}
	return i, err
}

// AcceptInvitation lets the calling account into a team. The caller then brings the memberships in step.
func AcceptInvitation(ctx context.Context, tx *changelog.Tx, code string) error {
	tx.Changed(changeKind, "")
	_, err := accept(ctx, tx, code)
	return err
}

// WithdrawInvitationsOf ends the unused invitations to teams that an account has made.
func WithdrawInvitationsOf(ctx context.Context, tx *changelog.Tx, accountID string) error {
	tx.Changed(changeKind, "")
	return tx.Exec(ctx, `DELETE FROM team_invitations WHERE by_id = ? AND used_by = ''`, accountID)
}
