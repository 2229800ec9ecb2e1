package team

import (
	"context"
	"database/sql"
	"slices"

	"bellteam/internal/fault"
	"bellteam/internal/store/sqlite"
	"bellteam/internal/timeline/speaker"
	gp "bellteam/proto/bellteam/guest/v1"
	pb "bellteam/proto/bellteam/v1"
	"bellteam/roomd/internal/directory"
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
	theOwner, err := s.Rooms.Directory.Owner(ctx)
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
	t.Members = slices.Insert(accounts, 0, &gp.TeamMember{Id: speaker.Owner, Label: directory.Handle(theOwner), Role: owner})
	rooms, err := s.roomsOf(ctx, t)
	if err != nil {
		return err
	}
	for _, r := range rooms {
		listed := &gp.TeamRoom{Id: r.ID, Name: r.Profile.GetName(), Status: r.Profile.GetStatus()}
		if t.GetId() != room.PersonalTeam {
			if listed.Bots, err = s.botsIn(ctx, r, theOwner); err != nil {
				return err
			}
		}
		at := len(t.GetRooms())
		if r.Kind == room.KindStream {
			at = 0
		}
		t.Rooms = slices.Insert(t.Rooms, at, listed)
	}
	t.Invitations, err = s.invitations(ctx, s.Log, t)
	return err
}

// roomsOf gives those of a team's rooms that are open to the caller.
func (s Service) roomsOf(ctx context.Context, t *gp.Team) ([]*room.Room, error) {
	rooms, err := s.Rooms.List(ctx, t.GetId())
	if err != nil || callerID(ctx) == "" {
		return rooms, err
	}
	open, err := sqlite.All(ctx, s.Log, sqlite.Column[string], `SELECT room_id FROM team_memberships WHERE account_id = ?`, callerID(ctx))
	return slices.DeleteFunc(rooms, func(r *room.Room) bool { return !slices.Contains(open, r.ID) }), err
}

func (s Service) botsIn(ctx context.Context, r *room.Room, theOwner *pb.Identity) (bots []*gp.TeamBot, err error) {
	for _, id := range r.Profile.GetMemberIds() {
		if bot, err := s.Rooms.Directory.Bot(ctx, id); err == nil {
			bots = append(bots, &gp.TeamBot{Id: id, FullName: directory.FullName(bot, theOwner)})
		} else if !fault.Is(err, directory.CodeBotNotFound) {
			return nil, err
		}
	}
	return bots, nil
}
