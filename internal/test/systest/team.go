package systest

// A Team is a group of accounts and rooms.
type Team struct {
	server       *Server
	Path, Stream string
}

// CreateTeam makes a team as the owner.
func (s *Server) CreateTeam(name string) Team {
	created := s.Do("POST /api/teams", Object{"name": name}).Has(201).At("team")
	return Team{s, "/api/teams/" + created.Text("id"), created.Text("streamId")}
}

// Invite makes an invitation to the team.
func (tm Team) Invite(role string) JSON {
	return tm.server.Do("POST "+tm.Path+"/invitations", Object{"role": role}).Has(201).At("invitation")
}

// Admit gives the path of the new member.
func (tm Team) Admit(g *Guest, role string) string {
	g.Do("POST /api/teams/join", Object{"code": tm.Invite(role).Text("code")}).Has(200).Is(`{"team":{"role":%q}}`, role)
	return tm.Path + "/members/" + g.Do("GET /account", nil).Has(200).Text("id")
}
