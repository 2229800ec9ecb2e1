package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	gp "bellteam/proto/bellteam/guest/v1"
)

// guestRoutes are the owner's, about guests. The guests' own are in the package public.
func (a *api) guestRoutes() []route.Route {
	accounts, admission := gp.NewAccountServiceClient(a.Roomd), gp.NewAdmissionServiceClient(a.Roomd)
	return []route.Route{
		route.Call("PATCH /api/teams", gp.NewTeamServiceClient(a.Roomd).SetTeamPolicy).
			Doc("Say whether accounts may create teams, and rooms in their teams.").
			Status(http.StatusNoContent),
		route.Call("GET /api/keys", accounts.ListKeys).
			Doc("List the guests' keys, by label."),
		route.Call("POST /api/keys", accounts.CreateKey).
			Doc("Make a guest's key. It is shown only this once.").
			Status(http.StatusCreated),
		route.Call("DELETE /api/keys/{label}", accounts.RevokeKey).
			Doc("Revoke a key, and take its guest out of every room.").
			Status(http.StatusNoContent),
		route.Call("GET /api/hosts", admission.ListHosts).
			Doc("List the bots that guests may seat as a host."),
		route.Call("PUT /api/hosts/{botId}", admission.OfferHost).
			Doc("Offer a bot as a host, or take the offer back.").
			Status(http.StatusNoContent),
		route.Call("GET /api/rooms/{roomId}/guests", admission.GetGuests).
			Doc("Read a room's guests, roles, live codes and bans."),
		route.Call("PATCH /api/rooms/{roomId}/guests", admission.UpdateGuests).
			Doc("Say whether guests may wake bots that do not ask.").
			Status(http.StatusNoContent),
		route.Call("DELETE /api/rooms/{roomId}/guests/{memberId}", admission.RemoveGuest).
			Doc("Remove a guest.").
			Query("ban", "Also keep its account out: room, or all of the owner's rooms.").
			Status(http.StatusNoContent),
		route.Call("DELETE /api/rooms/{roomId}/bans/{banId}", admission.Unban).
			Doc("Lift a ban.").
			Status(http.StatusNoContent),
		route.Call("POST /api/rooms/{roomId}/invites", admission.CreateInvite).
			Doc("Make a role's join code, which lasts 15 minutes."),
		route.Call("DELETE /api/rooms/{roomId}/invites/{role}", admission.RevokeInvite).
			Doc("Revoke a role's join code.").
			Status(http.StatusNoContent),
	}
}
