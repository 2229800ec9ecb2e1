package public

import (
	"errors"
	"io"
	"net/http"
	"slices"

	"bellteam/gateway/internal/route"
	"bellteam/gateway/internal/shared"
	"bellteam/internal/network/httpio"
	"bellteam/internal/wire"
	gp "bellteam/proto/bellteam/guest/v1"
)

// maxSignIn limits the bodies of these routes, some of which anyone can send.
const maxSignIn = 16 << 10

func (a *api) signInRoutes() []route.Route {
	routes := slices.Concat(a.visitorRoutes(), a.accountRoutes(), shared.InvitationRoutes(a.Roomd))
	for i := range routes {
		routes[i] = routes[i].MaxBody(maxSignIn)
	}
	return routes
}

// visitorRoutes take each secret in a body, which no proxy logs.
func (a *api) visitorRoutes() []route.Route {
	signIn := gp.NewSignInServiceClient(a.Roomd)
	routes := []route.Route{
		route.Call("GET /api/sign-in", signIn.GetSignInOptions).
			Doc("List the providers, and say who can sign up."),
		route.Call("POST /api/sign-in/preview", signIn.PreviewLink).
			Doc("Say what an invitation or a sign-in link would do."),
		route.Call("POST /api/sign-in/account", signIn.SignUp).
			Doc("Make an account, accept its invitation and sign the browser in.").
			Status(http.StatusCreated),
		route.Call("POST /api/sign-in/link", signIn.SignIn).
			Doc("Sign a browser in with a link from another device, or from the owner."),
		route.Call("POST /api/sign-in/begin", signIn.BeginProviderSignIn).
			Doc("Give the page on which a provider signs a person in."),
		route.Call("POST /api/sign-in/finish", signIn.FinishProviderSignIn).
			Doc("Sign in a browser that is back from a provider."),
	}
	for i := range routes {
		routes[i] = routes[i].OpenToAnyone()
	}
	return routes
}

func (a *api) accountRoutes() []route.Route {
	signIn, person := gp.NewSignInServiceClient(a.Roomd), gp.NewPersonServiceClient(a.Roomd)
	return []route.Route{
		route.Call("POST /api/invitations/accept", signIn.AcceptInvitation).
			Doc("Accept an invitation to a room or a team."),
		route.Call("GET /api/account", person.GetOwnAccount).
			Doc("Read the person's account, with its devices, keys, clients and identities."),
		route.Call("PATCH /api/account", person.RenameAccount).
			Doc("Change the account's name.").
			Status(http.StatusNoContent),
		route.Call("DELETE /api/account", person.DeleteAccount).
			Doc("Delete the account. What it has written stays in the rooms.").
			Status(http.StatusNoContent),
		route.Raw("GET /api/account/export", a.exportAccount).
			Doc("Download the account and all that it has written, as {records: [{kind, roomId, data}]}.").
			ReturnsMedia(route.JSON),
		route.Call("POST /api/account/links", signIn.CreateSignInLink).
			Doc("Make a link that signs one more browser in, within 10 minutes.").
			Status(http.StatusCreated),
		route.Call("POST /api/account/keys", person.CreateOwnKey).
			Doc("Make a key for the person's agent. It is shown only this once.").
			Status(http.StatusCreated),
		route.Call("POST /api/account/identities", signIn.LinkIdentity).
			Doc("Let a provider, from which the browser is back, sign in to this account.").
			Status(http.StatusNoContent),
		route.Call("DELETE /api/account/credentials/{credentialId}", person.RevokeCredential).
			Doc("Revoke a device, a key, a client or an identity.").
			Status(http.StatusNoContent),
	}
}

func (a *api) exportAccount(w http.ResponseWriter, r *http.Request) error {
	records, err := gp.NewPersonServiceClient(a.Roomd).ExportAccount(r.Context(), new(gp.ExportAccountRequest))
	if err != nil {
		return err
	}
	record, err := records.Recv()
	if err != nil {
		return err
	}
	httpio.SetJSON(w)
	w.Header().Set("Content-Disposition", httpio.Disposition("attachment", "bellteam-account.json"))
	for before := `{"records":[` + "\n"; err == nil; before = ",\n" {
		_, _ = w.Write(append([]byte(before), wire.Marshal(record)...))
		record, err = records.Recv()
	}
	if !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler) // Half an export must not pass for a whole one.
	}
	_, _ = io.WriteString(w, "\n]}\n")
	return nil
}
