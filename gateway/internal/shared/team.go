package shared

import (
	"net/http"

	"google.golang.org/grpc"

	"bellteam/gateway/internal/route"
	gp "bellteam/proto/bellteam/guest/v1"
)

// TeamRoutes manage teams. roomd allows each by the caller's role in the team.
func TeamRoutes(roomd grpc.ClientConnInterface) []route.Route {
	teams := gp.NewTeamServiceClient(roomd)
	const one = "/api/teams/{teamId}"
	return []route.Route{
		route.Call("GET /api/teams", teams.ListTeams).
			Doc("List the teams, with their people, rooms and invitations."),
		route.Call("POST /api/teams", teams.CreateTeam).
			Doc("Create a team and its stream.").
			Status(http.StatusCreated),
		route.Call("PATCH "+one, teams.RenameTeam).
			Doc("Rename a team and its stream.").
			Status(http.StatusNoContent),
		route.Call("DELETE "+one, teams.DeleteTeam).
			Doc("Delete a team. Its rooms and its stream go to the personal one.").
			Status(http.StatusNoContent),
		route.Call("POST "+one+"/stream", teams.OpenStream).
			Doc("Make the stream's room, unless it is there."),
		route.Call("PUT "+one+"/rooms/{roomId}", teams.MoveRoom).
			Doc("Move a room to a team, whose people can then read all of it.").
			Status(http.StatusNoContent),
		route.Call("POST "+one+"/invitations", teams.InviteToTeam).
			Doc("Invite one account, within 7 days.").
			Status(http.StatusCreated),
		route.Call("DELETE "+one+"/invitations/{invitationId}", teams.WithdrawInvitation).
			Doc("Withdraw an invitation.").
			Status(http.StatusNoContent),
		route.Call("PUT "+one+"/members/{accountId}", teams.SetTeamRole).
			Doc("Make an account an admin or a member.").
			Status(http.StatusNoContent),
		route.Call("DELETE "+one+"/members/{accountId}", teams.RemoveFromTeam).
			Doc("Take an account out of a team.").
			Status(http.StatusNoContent),
	}
}
