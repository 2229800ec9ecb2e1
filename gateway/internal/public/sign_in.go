package public

import (
	"net/http"

	"bellteam/gateway/internal/route"
	gp "bellteam/proto/bellteam/guest/v1"
)

// maxSignIn limits the bodies that anyone can send.
const maxSignIn = 16 << 10

func (a *api) signInRoutes() []route.Route {
	signIn := gp.NewSignInServiceClient(a.Roomd)
	return []route.Route{
		route.Call("POST /api/sign-in/link", signIn.SignIn).
			Doc("Sign a browser in with a link from another device, or from the owner.").
			MaxBody(maxSignIn).
			OpenToAnyone(),
		route.Call("POST /api/account/links", signIn.CreateSignInLink).
			Doc("Make a link that signs one more browser in, within 10 minutes.").
			MaxBody(maxSignIn).
			Status(http.StatusCreated),
	}
}
