// Package member keeps the guests among a room's members. Each is a seat of one account, with a role.
package member

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
)

// ChangeKind names, in the change log, a change of a room's guests, codes or bans.
const ChangeKind = pb.ChangeKind_CHANGE_KIND_GUESTS

// The states of a seat.
const (
	Active   = "active"
	Left     = "left"
	TimedOut = "timed_out"
	Evicted  = "evicted"
)

// StaleAfter is how long a guest counts as present after a call.
const StaleAfter = 10 * time.Minute

// A Member is a guest's seat. Its times are Unix milliseconds, and 0 for never.
type Member struct {
	RoomID, ID, AccountID, Label, Role, State string
	// JoinedCursor is that of its member_joined.
	JoinedCursor int64
	// It reads the events after ReadsAfter and, unless that is 0, up to ReadsUntil.
	ReadsAfter, ReadsUntil   int64
	Capabilities             []string
	Brief                    *gp.Brief
	JoinedAt, SeenAt, SentAt int64
	ReportedAt, ReportCursor int64
	// Asks counts the heartbeats that it has left unanswered.
	Asks int
}

const activeGuests = `members INDEXED BY active_guests WHERE account_id != '' AND state = 'active' AND room_id = ?`

func read(ctx context.Context, db sqlite.Querier, from string, args ...any) ([]*Member, error) {
	return sqlite.All(ctx, db, func(rows *sql.Rows) (*Member, error) {
		m, capabilities := &Member{Brief: new(gp.Brief)}, ""
		err := rows.Scan(&m.RoomID, &m.ID, &m.AccountID, &m.Label, &m.Role, &m.State, &m.JoinedCursor, &m.ReadsAfter, &m.ReadsUntil, &capabilities,
			sqlite.Proto{Message: m.Brief}, &m.JoinedAt, &m.SeenAt, &m.SentAt, &m.ReportedAt, &m.ReportCursor, &m.Asks)
		m.Capabilities = strings.Fields(capabilities)
		return m, err
	}, `SELECT room_id, id, account_id, label, role, state, joined_cursor, reads_after, reads_until, capabilities,
		brief, joined_at, seen_at, sent_at, reported_at, report_cursor, asks FROM `+from, args...)
}

func first(members []*Member, err error) (*Member, error) {
	if len(members) == 0 {
		return nil, err
	}
	return members[0], err
}

// Save stores a seat that was read in this transaction, or is new.
func (m *Member) Save(ctx context.Context, tx *changelog.Tx) error {
	_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO members (room_id, id, account_id, label, role, state, joined_cursor, reads_after, reads_until, capabilities,
		brief, joined_at, seen_at, sent_at, reported_at, report_cursor, asks) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		m.RoomID, m.ID, m.AccountID, m.Label, m.Role, m.State, m.JoinedCursor, m.ReadsAfter, m.ReadsUntil, strings.Join(m.Capabilities, " "),
		sqlite.Proto{Message: m.Brief}, m.JoinedAt, m.SeenAt, m.SentAt, m.ReportedAt, m.ReportCursor, m.Asks)
	return err
}

// Get gives a guest's seat in any state, or nil.
func Get(ctx context.Context, db sqlite.Querier, roomID, id string) (*Member, error) {
	return first(read(ctx, db, `members WHERE room_id = ? AND id = ? AND account_id != ''`, roomID, id))
}

// OfAccount gives an account's seats in one room, or in all for "", newest first.
func OfAccount(ctx context.Context, db sqlite.Querier, accountID, roomID string) ([]*Member, error) {
	if roomID == "" {
		return read(ctx, db, `members WHERE account_id = ? ORDER BY joined_at DESC`, accountID)
	}
	return read(ctx, db, `members INDEXED BY members_by_account WHERE account_id = ? AND room_id = ? ORDER BY joined_at DESC`, accountID, roomID)
}

// OfLiveAccount gives an account's seats in a room, or just one of them. A revoked account has none.
func OfLiveAccount(ctx context.Context, db sqlite.Querier, accountID, roomID, only string) ([]*Member, error) {
	const live = ` AND account_id = ?1 AND EXISTS (SELECT 1 FROM accounts WHERE accounts.id = ?1 AND revoke_request = '')`
	if only != "" {
		return read(ctx, db, `members WHERE room_id = ?2 AND id = ?3`+live, accountID, roomID, only)
	}
	return read(ctx, db, `members INDEXED BY members_by_account WHERE room_id = ?2`+live, accountID, roomID)
}

// RoomOf gives the room of one of an account's seats, or "".
func RoomOf(ctx context.Context, db sqlite.Querier, accountID, id string) (roomID string, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce(max(room_id), '') FROM members WHERE account_id = ? AND id = ?`, accountID, id).Scan(&roomID)
	return roomID, err
}

// Seated gives a room's active guests, the last seen first. A limit of -1 is none.
func Seated(ctx context.Context, db sqlite.Querier, roomID string, limit int) ([]*Member, error) {
	return read(ctx, db, activeGuests+` ORDER BY seen_at DESC LIMIT ?`, roomID, limit)
}

// Stalest gives the guest that has been silent longest, if it is stale, or nil.
func Stalest(ctx context.Context, db sqlite.Querier, roomID string) (*Member, error) {
	return first(read(ctx, db, activeGuests+` AND seen_at < ? ORDER BY seen_at LIMIT 1`, roomID, time.Now().Add(-StaleAfter).UnixMilli()))
}

// Count gives the number of a room's active guests.
func Count(ctx context.Context, db sqlite.Querier, roomID string) (count int, err error) {
	err = db.QueryRowContext(ctx, `SELECT count(*) FROM `+activeGuests, roomID).Scan(&count)
	return count, err
}

// CountDeparted gives the number of seats that guests have given up or lost.
func CountDeparted(ctx context.Context, db sqlite.Querier, roomID string) (count int32, err error) {
	err = db.QueryRowContext(ctx, `SELECT count(*) FROM members WHERE room_id = ? AND state != 'active'`, roomID).Scan(&count)
	return count, err
}

// Peers counts the other active guests, and those of them that grant a capability.
func (m *Member) Peers(ctx context.Context, db sqlite.Querier, capability string) (all, granting int, err error) {
	err = db.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE instr(capabilities, ?)) FROM `+activeGuests+` AND id != ?`,
		capability, m.RoomID, m.ID).Scan(&all, &granting)
	return all, granting, err
}

// LastActivity gives when any guest, gone or not, last called and last sent.
func LastActivity(ctx context.Context, db sqlite.Querier, roomID string) (seenAt, sentAt int64, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce(max(seen_at), 0), coalesce(max(sent_at), 0) FROM members WHERE room_id = ?`, roomID).Scan(&seenAt, &sentAt)
	return seenAt, sentAt, err
}

// Touch notes that a guest has called. It writes at most once a minute, since each write is synced to disk.
func (m *Member) Touch(ctx context.Context, log *changelog.Log) {
	if !m.IsActive() || time.Since(time.UnixMilli(m.SeenAt)) < time.Minute {
		return
	}
	// A full disk must not keep a guest from reading.
	_ = log.Write(ctx, func(tx *changelog.Tx) error {
		if m.Presence() == "stale" {
			tx.Changed(ChangeKind, m.RoomID)
		}
		m.SeenAt = time.Now().UnixMilli()
		_, err := tx.ExecContext(ctx, `UPDATE members SET seen_at = ? WHERE room_id = ? AND id = ?`, m.SeenAt, m.RoomID, m.ID)
		return err
	})
}

// IsActive reports whether the guest is in the room.
func (m *Member) IsActive() bool { return m.State == Active }

// IsCutOff reports whether the guest reads nothing new.
func (m *Member) IsCutOff() bool { return m.ReadsUntil != 0 }

// Reads reports whether the event at a cursor is within the guest's sight.
func (m *Member) Reads(cursor int64) bool {
	return cursor > m.ReadsAfter && (!m.IsCutOff() || cursor <= m.ReadsUntil)
}

// Grants reports whether the guest has a capability.
func (m *Member) Grants(capability string) bool { return slices.Contains(m.Capabilities, capability) }

// Presence is present, stale or departed.
func (m *Member) Presence() string {
	switch {
	case !m.IsActive():
		return "departed"
	case time.Since(time.UnixMilli(m.SeenAt)) > StaleAfter:
		return "stale"
	default:
		return "present"
	}
}

// Sender is the guest as its events name it.
func (m *Member) Sender() *gp.Sender { return &gp.Sender{MemberId: m.ID, Label: m.Label} }

// Shown is the guest as the other members see it.
func (m *Member) Shown() *gp.Member {
	return &gp.Member{MemberId: m.ID, Label: m.Label, Agent: m.Brief.GetAgent(), Capabilities: m.Capabilities, RoomRole: m.Role, Active: m.IsActive()}
}

// SilentFor is how long ago the guest last reported its progress, or else joined.
func (m *Member) SilentFor(now time.Time) time.Duration {
	return now.Sub(time.UnixMilli(max(m.ReportedAt, m.JoinedAt)))
}
