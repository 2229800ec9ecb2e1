package shared

import (
	"net/http"

	"google.golang.org/grpc"

	"bellteam/gateway/internal/route"
	gp "bellteam/proto/bellteam/guest/v1"
)

// InvitationRoutes manage the links that let a person into a room.
func InvitationRoutes(roomd grpc.ClientConnInterface) []route.Route {
	invitations := gp.NewRoomInvitationServiceClient(roomd)
	const all = "/api/rooms/{roomId}/invitations"
	return []route.Route{
		route.Call("GET "+all, invitations.ListRoomInvitations).
			Doc("List a room's open invitations, and the roles that one can give."),
		route.Call("POST "+all, invitations.InviteToRoom).
			Doc("Make a link that lets one person into a room, within 7 days.").
			Status(http.StatusCreated),
		route.Call("DELETE "+all+"/{invitationId}", invitations.WithdrawRoomInvitation).
			Doc("Withdraw such a link.").
			Status(http.StatusNoContent),
	}
}
