package guest

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"bellteam/internal/content/text"
	"bellteam/internal/content/untrusted"
	"bellteam/internal/fault"
	"bellteam/internal/store/changelog"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
	"bellteam/roomd/internal/event"
	"bellteam/roomd/internal/member"
)

// teammateRole is that of a seat which a team gives.
const teammateRole = "helper"

var errTeamSeat = fault.Conflict("TEAM_SEAT", "This seat comes with the room's team. It ends when its account leaves the team, or is banned from the room.")

// teamSeatID is the same in every room, and tells such a seat from one that a code gave.
func teamSeatID(accountID string) string { return untrusted.GuestPrefix + accountID }

func isTeamSeat(seat *member.Member) bool { return seat.ID == teamSeatID(seat.AccountID) }

// Regroup runs a change of the teams or the bans, and brings the seats in step with it.
func (s *Service) Regroup(ctx context.Context, change func(*changelog.Tx) error) error {
	var left []string
	err := s.Log.Write(ctx, func(tx *changelog.Tx) (err error) {
		if err = change(tx); err == nil {
			left, err = reseat(ctx, tx)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, roomID := range left {
		s.attend(ctx, roomID)
	}
	return nil
}

// reseat makes the teams' seats those of the view team_seats, and gives the rooms that have lost one.
func reseat(ctx context.Context, tx *changelog.Tx) (left []string, err error) {
	// The row goes too, so that nothing of the room can be read through it.
	surplus, err := sqlite.All(ctx, tx, scanTeamSeat, `DELETE FROM members WHERE id = ? || account_id
		AND (room_id, account_id) NOT IN (SELECT room_id, account_id FROM team_seats) RETURNING room_id, account_id, label, state`, untrusted.GuestPrefix)
	if err != nil {
		return nil, err
	}
	for _, seat := range surplus {
		if !seat.IsActive() {
			continue
		}
		tx.Changed(member.ChangeKind, seat.RoomID)
		if err := event.Append(ctx, tx, seat.RoomID, leaving(seat)); err != nil {
			return nil, err
		}
		left = append(left, seat.RoomID)
	}
	missing, err := sqlite.All(ctx, tx, scanTeamSeat, `SELECT room_id, account_id, label, 'active' FROM team_seats AS due WHERE NOT EXISTS
		(SELECT 1 FROM members WHERE room_id = due.room_id AND id = ? || due.account_id AND state = 'active')`, untrusted.GuestPrefix)
	for _, seat := range missing {
		if err := arrive(ctx, tx, seat, true); err != nil {
			return nil, err
		}
	}
	return slices.Compact(left), err
}

func scanTeamSeat(rows *sql.Rows) (*member.Member, error) {
	now := time.Now().UnixMilli()
	seat := &member.Member{Role: teammateRole, Capabilities: []string{member.ReceiveMessages}, Brief: new(gp.Brief), JoinedAt: now, SeenAt: now}
	err := rows.Scan(&seat.RoomID, &seat.AccountID, &seat.Label, &seat.State)
	seat.ID = teamSeatID(seat.AccountID)
	return seat, err
}

// Say sends a message from the seat that the caller's team gives it, or else from its newest.
func (s *Service) Say(ctx context.Context, request *gp.SayRequest) (*gp.SayResponse, error) {
	v, err := s.enter(ctx, s.Log, request.GetRoomId())
	if err != nil {
		return nil, err
	}
	words, err := text.Message(request.GetText(), false)
	if err != nil {
		return nil, err
	}
	byTeam, _ := v.seat(teamSeatID(v.caller.GetId()))
	seat := cmp.Or(byTeam, cmp.Or(v.activeSeats()...), v.seats[0])
	sent, err := s.Send(ctx, &gp.SendRequest{
		RoomId: v.RoomID, MemberId: seat.ID, Type: "message", Payload: wire.JSON(map[string]string{"text": words}), IdempotencyKey: request.GetIdempotencyKey(),
	})
	return &gp.SayResponse{Cursor: sent.GetCursor()}, err
}
