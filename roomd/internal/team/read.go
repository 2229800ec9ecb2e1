package team

import (
	"context"
	"database/sql"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/store/sqlite"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/resident"
	"bellteam/roomd/internal/room"
)

// ListTeams gives the caller's teams.
func (s Service) ListTeams(ctx context.Context, _ *gp.ListTeamsRequest) (*gp.ListTeamsResponse, error) {
	teams, err := callersTeams(ctx, s.Log, nil)
	for _, t := range teams {
		if err := s.describe(ctx, t); err != nil {
			return nil, err
		}
	}
	return &gp.ListTeamsResponse{Teams: teams}, err
}

// describe fills in a team's lists, as the caller may see them.
func (s Service) describe(ctx context.Context, t *gp.Team) error {
	theOwner, err := s.Rooms.Residents.Owner(ctx)
	if err != nil {
		return err
	}
	accounts, err := sqlite.All(ctx, s.Log, func(rows *sql.Rows) (*gp.TeamMember, error) {
		m := new(gp.TeamMember)
		return m, rows.Scan(&m.Id, &m.Label, &m.Role)
	}, `SELECT account_id, label, role FROM teammates WHERE team_id = ? ORDER BY role, label`, t.GetId())
	if err != nil {
		return err
	}
	t.Members = slices.Insert(accounts, 0, &gp.TeamMember{Id: resident.OwnerID, Label: resident.Handle(theOwner), Role: owner})
	rooms, err := s.roomsOf(ctx, t)
	if err != nil {
		return err
	}
	for _, r := range rooms {
		listed := &gp.TeamRoom{Id: r.GetId(), Name: r.GetProfile().GetName(), Status: r.GetProfile().GetStatus()}
		if t.GetId() != personal {
			if listed.Bots, err = s.botsIn(ctx, r, theOwner); err != nil {
				return err
			}
		}
		at := len(t.GetRooms())
		if r.GetId() == t.GetStreamId() {
			at = 0
		}
		t.Rooms = slices.Insert(t.Rooms, at, listed)
	}
	t.Invitations, err = s.invitations(ctx, s.Log, t)
	return err
}

// roomsOf gives those of a team's rooms that are open to the caller.
func (s Service) roomsOf(ctx context.Context, t *gp.Team) (rooms []*pb.Room, err error) {
	if t.GetId() == personal {
		taken, err := sqlite.All(ctx, s.Log, sqlite.Column[string], `SELECT room_id FROM team_rooms`)
		if err != nil {
			return nil, err
		}
		all, err := s.Rooms.List(ctx)
		return slices.DeleteFunc(all, func(r *pb.Room) bool { return slices.Contains(taken, r.GetId()) }), err
	}
	ids, err := sqlite.All(ctx, s.Log, sqlite.Column[string], `SELECT room_id FROM team_rooms WHERE team_id = ?1
		AND (?2 = '' OR room_id IN (SELECT room_id FROM team_seats WHERE account_id = ?2)) ORDER BY room_id`, t.GetId(), callerID(ctx))
	for _, id := range ids {
		if found, err := s.Rooms.Get(ctx, id); err == nil {
			rooms = append(rooms, found)
		} else if !room.IsUnusable(err) {
			return nil, err
		}
	}
	return rooms, err
}

func (s Service) botsIn(ctx context.Context, r *pb.Room, theOwner *pb.Identity) (bots []*gp.TeamBot, err error) {
	for _, id := range r.GetProfile().GetMemberIds() {
		if bot, err := s.Rooms.Residents.Bot(ctx, id); err == nil {
			bots = append(bots, &gp.TeamBot{Id: id, FullName: resident.FullName(bot, theOwner)})
		} else if !fault.Is(err, resident.CodeBotNotFound) {
			return nil, err
		}
	}
	return bots, nil
}
