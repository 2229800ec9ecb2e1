package event

import (
	"context"
	"database/sql"
	"slices"

	"github.com/google/uuid"

	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	pb "bellteam/proto/bellteam/v1"
)

// NoteMembers logs who has joined or left since the log last told. It compares, because room.json
// can also be edited by hand.
func NoteMembers(ctx context.Context, tx *changelog.Tx, room *pb.Room) error {
	logged, err := sqlite.All(ctx, tx, func(rows *sql.Rows) (*pb.Membership, error) {
		member := new(pb.Membership)
		return member, rows.Scan(&member.MemberId, &member.Role)
	}, `SELECT id, role FROM members WHERE room_id = ? AND account_id = '' ORDER BY id`, room.GetId())
	if err != nil {
		return err
	}
	profile, roles := room.GetProfile(), map[string]string{}
	for _, member := range logged {
		roles[member.GetMemberId()] = member.GetRole()
		if !slices.Contains(profile.GetMemberIds(), member.GetMemberId()) {
			if err := leave(ctx, tx, room.GetId(), member); err != nil {
				return err
			}
		}
	}
	for _, id := range profile.GetMemberIds() {
		member := &pb.Membership{MemberId: id, Role: "member"}
		if id == profile.GetRepresentativeId() {
			member.Role = "representative"
		}
		if roles[id] == "" {
			err = addMembership(ctx, tx, room.GetId(), typeMemberJoined, member)
		}
		if err == nil && roles[id] != member.GetRole() {
			_, err = tx.ExecContext(ctx, `INSERT OR REPLACE INTO members (room_id, id, role) VALUES (?, ?, ?)`, room.GetId(), id, member.GetRole())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func leave(ctx context.Context, tx *changelog.Tx, roomID string, member *pb.Membership) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM members WHERE room_id = ? AND id = ?`, roomID, member.GetMemberId()); err != nil {
		return err
	}
	return addMembership(ctx, tx, roomID, typeMemberLeft, member)
}

func addMembership(ctx context.Context, tx *changelog.Tx, roomID, kind string, member *pb.Membership) error {
	_, err := add(ctx, tx, roomID, entry{id: uuid.NewString(), kind: kind, senderID: member.GetMemberId(), body: member})
	return err
}
