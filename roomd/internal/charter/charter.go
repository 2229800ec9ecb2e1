// Package charter keeps each room's rules for guests: its manifest, and so its roles and their verbs.
package charter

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

// The verbs. None implies another.
const (
	Send           = "send"
	Invite         = "invite"
	Revoke         = "revoke"
	RequestActions = "request_actions"
	RespondActions = "respond_actions"
	WriteSurface   = "write_surface"
	Answer         = "answer"
)

// The roles of those who live on this server, in a room of the owner's. No code gives them.
const (
	OwnerRole = "owner"
	BotRole   = "bot"
)

const maxSwarm = 5000

// A Charter is one room's rules. Its times are Unix milliseconds, and 0 for never.
type Charter struct {
	RoomID string
	// AccountID and CreatorID are the guest that opened the room, and its seat.
	AccountID, CreatorID string
	Manifest             *gp.Manifest
	// WakeAuto lets a guest's message wake a bot that does not ask before it acts.
	WakeAuto                     bool
	OpenedAt, ClosedAt, TickedAt int64
	HostID                       string
	HostedAt                     int64
	HostReplies                  int
}

// Load gives a room's charter. A room that no guest has opened has the owner's.
func Load(ctx context.Context, db sqlite.Querier, roomID string) (*Charter, error) {
	c := &Charter{RoomID: roomID, Manifest: new(gp.Manifest)}
	err := db.QueryRowContext(ctx, `SELECT account_id, creator_id, manifest, wake_auto, opened_at, closed_at, ticked_at, host_id, hosted_at, host_replies
		FROM charters WHERE room_id = ?`, roomID).Scan(&c.AccountID, &c.CreatorID, sqlite.Proto{Message: c.Manifest},
		&c.WakeAuto, &c.OpenedAt, &c.ClosedAt, &c.TickedAt, &c.HostID, &c.HostedAt, &c.HostReplies)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	if c.IsOwners() {
		c.Manifest = ownersManifest()
	}
	return c, nil
}

// Save stores a charter that was loaded in this transaction, or is new.
func (c *Charter) Save(ctx context.Context, tx *changelog.Tx) error {
	_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO charters VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.RoomID, c.AccountID, c.CreatorID, sqlite.Proto{Message: c.Manifest}, c.WakeAuto, c.OpenedAt, c.ClosedAt, c.TickedAt, c.HostID, c.HostedAt, c.HostReplies)
	return err
}

// OpenRooms lists the rooms that guests have opened and that are neither closed nor deleted: those of
// one account, or all for "".
func OpenRooms(ctx context.Context, db sqlite.Querier, accountID string) ([]string, error) {
	return sqlite.All(ctx, db, sqlite.Column[string], `SELECT room_id FROM charters WHERE account_id != '' AND ? IN ('', account_id) AND closed_at = 0
		AND room_id NOT IN (SELECT id FROM rooms WHERE deleted_at IS NOT NULL)`, accountID)
}

// IsOwners tells a room of the owner's from one that a guest has opened.
func (c *Charter) IsOwners() bool { return c.AccountID == "" }

// IsClosed reports whether the room can only be read.
func (c *Charter) IsClosed() bool { return c.ClosedAt != 0 }

// Status is active or closed.
func (c *Charter) Status() string {
	if c.IsClosed() {
		return "closed"
	}
	return "active"
}

// RequireOpen refuses a write to a closed room.
func (c *Charter) RequireOpen() error {
	if c.IsClosed() {
		return fault.Conflict("ROOM_CLOSED", "This room is closed. It can still be read.")
	}
	return nil
}

// MaxGuests is how many guests the room holds.
func (c *Charter) MaxGuests() int {
	if c.Manifest.GetMode() == pair {
		return 2
	}
	return maxSwarm
}

// Verbs is the one source of what a role may do, both for showing and for enforcing.
func (c *Charter) Verbs(role string) []string { return c.Manifest.GetRoles()[role].GetCan() }

// Allows reports whether a role has a verb.
func (c *Charter) Allows(role, verb string) bool { return slices.Contains(c.Verbs(role), verb) }

// Require refuses a role that lacks a verb.
func (c *Charter) Require(role, verb string) error {
	if !c.Allows(role, verb) {
		return fault.Forbidden("VERB_MISSING", "Your role %s lacks the verb %s in this room. Nothing was done.", role, verb)
	}
	return nil
}

// GuestRoles lists the roles that a code can give, the default first.
func (c *Charter) GuestRoles() []string {
	roles := []string{c.Manifest.GetDefaultRole()}
	for _, role := range roleNames(c.Manifest) {
		isResidents := role == c.Manifest.GetHost().GetRole() || c.IsOwners() && (role == OwnerRole || role == BotRole)
		if !isResidents && role != roles[0] {
			roles = append(roles, role)
		}
	}
	return roles
}

// GuestRole checks the role that a code is to give. Empty is the default.
func (c *Charter) GuestRole(role string) (string, error) {
	switch roles := c.GuestRoles(); {
	case role == "":
		return roles[0], nil
	case slices.Contains(roles, role):
		return role, nil
	default:
		return "", fault.Invalid("ROLE_INVALID", "No code can give the role %.40q in this room. Its roles are %s.", role, strings.Join(roles, ", "))
	}
}
