package owner

import (
	"net/http"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/shared"
	gp "bellteam/proto/bellteam/guest/v1"
)

// signInRoutes say how people get in at the public door.
func (a *api) signInRoutes() []route.Route {
	signIn := gp.NewSignInServiceClient(a.Roomd)
	return append(shared.InvitationRoutes(a.Roomd),
		route.Call("POST /api/keys/{label}/links", signIn.CreateSignInLink).
			Doc("Make a link that signs one browser in to an account, within 24 hours.").
			Status(http.StatusCreated),
		route.Call("GET /api/people/settings", signIn.GetSignInSettings).
			Doc("Read who can sign up, and the providers that people can sign in with."),
		route.Call("PATCH /api/people/settings", signIn.SetSignUp).
			Doc("Say who can sign up.").
			Status(http.StatusNoContent),
		route.Call("PUT /api/people/providers/{providerId}", signIn.SaveProvider).
			Doc("Switch on GitHub, Google or another OIDC provider."),
		route.Call("DELETE /api/people/providers/{providerId}", signIn.DeleteProvider).
			Doc("Switch a provider off.").
			Status(http.StatusNoContent),
	)
}
